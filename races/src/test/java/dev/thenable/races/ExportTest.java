package dev.thenable.races;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.UnhandledRejectionException;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An exported future that its caller gives up on as its promise rejects, for each way in which it is completed. */
class ExportTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void b1_anErrorExportedOnALoopIsDeliveredOrUnhandled() {
        rejectAsTheFutureIsCancelled((stage, source) -> () ->
                stage.startOn(EventLoop.shared(), source::toCompletableFuture).get());
    }

    @Test
    void b1_anErrorExportedOffEveryLoopIsDeliveredOrUnhandled() {
        rejectAsTheFutureIsCancelled((stage, source) -> source::toCompletableFuture);
    }

    @Test
    void b1_anErrorExportedThroughAnExecutorIsDeliveredOrUnhandled() {
        rejectAsTheFutureIsCancelled((stage, source) -> () -> source.toCompletableFuture(stage.executor()));
    }

    @Test
    void b3_aCallerThatCompletesTheFutureStopsNoWorkAndHidesNoError() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();
            resolver.onCancel(() -> {});
            CompletableFuture<String> future = resolver.promise().toCompletableFuture();

            var rejected = stage.start(() -> resolver.reject(new IOException()));
            boolean gaveUp = future.complete("fallback");

            assertThat(rejected.get()).isTrue();
            assertThat(stage.finish()).hasSize(gaveUp ? 1 : 0).allMatch(UnhandledRejectionException.class::isInstance);
            return gaveUp ? "unhandled" : "delivered";
        });
    }

    private void rejectAsTheFutureIsCancelled(
            BiFunction<Stage, Promise<String>, Callable<CompletableFuture<String>>> export) {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();
            var hookRuns = new AtomicInteger();
            resolver.onCancel(hookRuns::incrementAndGet);
            var error = new IOException();
            CompletableFuture<String> future =
                    export.apply(stage, resolver.promise()).call();
            CompletableFuture<Throwable> seen = future.handle((value, thrown) -> thrown);

            var rejected = stage.start(() -> resolver.reject(error));
            var cancelled = stage.start(() -> future.cancel(true));

            if (cancelled.get()) {
                assertThat(seen.get()).isInstanceOf(CancellationException.class);
            } else {
                assertThat(seen.get()).isSameAs(error);
            }
            boolean unhandled = rejected.get() && cancelled.get();
            assertThat(stage.finish())
                    .hasSize(unhandled ? 1 : 0)
                    .allMatch(UnhandledRejectionException.class::isInstance);
            assertThat(hookRuns).hasValue(rejected.get() ? 0 : 1);
            return unhandled ? "unhandled" : rejected.get() ? "delivered" : "withdrawn";
        });
    }
}
