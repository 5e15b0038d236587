package dev.thenable.recipes;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.RUNNABLE;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PeriodicRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<Throwable> logged = new CopyOnWriteArrayList<>();

    static Promise<Void> everyMinute(EventLoop loop, Supplier<Promise<?>> job, Consumer<Throwable> log) {
        return Promise.startOn(
                loop, () -> Promise.repeat(ofMinutes(1), () -> job.get().catchAccept(log::accept)));
    }

    @Test
    void c10_aFailedRunIsLoggedAndThePauseCountsFromItsEnd() throws Exception {
        EventLoop loop = test.newLoop(EventLoop.builder().virtualTime());
        var error = new IOException("busy");
        List<Long> minutes = new CopyOnWriteArrayList<>();
        async(loop, () -> {
                    long start = loop.nanoTime();
                    Promise<Void> job = everyMinute(
                            loop,
                            () -> {
                                minutes.add(ofNanos(loop.nanoTime() - start).toMinutes());
                                return Promise.sleep(ofMinutes(2)).then(slept -> Promise.reject(error));
                            },
                            logged::add);
                    await(Promise.sleep(ofMinutes(7)));
                    job.cancel();
                    await(Promise.sleep(ofHours(1)));
                })
                .join();
        assertThat(minutes).containsExactly(0L, 3L, 6L);
        assertThat(logged).containsExactly(error, error);
    }

    @Test
    void c10_aGracefulCloseWaitsForTheRunAndNotForTheNext() throws Exception {
        var run = new CompletableFuture<Void>();
        var finished = new AtomicInteger();
        EventLoop loop = test.loop();
        var unused = everyMinute(loop, () -> Promise.from(run).tap(done -> finished.incrementAndGet()), logged::add);
        test.run(() -> {});
        var closing = new FutureTask<>(() -> loop.closeGracefully(ofSeconds(30)));
        var closer = new Thread(closing);
        closer.start();
        eventually().until(() -> !Set.of(RUNNABLE, BLOCKED).contains(closer.getState()));
        run.complete(null);
        assertThat(closing.get()).isTrue();
        assertThat(finished).hasValue(1);
    }

    @Test
    void c10_aRunThatOutlastsTheGraceIsCancelled() throws Exception {
        var run = new CompletableFuture<Void>();
        Promise<Void> job = everyMinute(test.loop(), () -> Promise.from(run), logged::add);
        test.run(() -> {});
        assertThat(test.loop().closeGracefully(ofMillis(20))).isFalse();
        assertThat(job.state()).isEqualTo(Promise.State.CANCELLED);
        eventually().until(run::isCancelled);
    }
}
