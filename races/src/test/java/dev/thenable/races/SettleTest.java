package dev.thenable.races;

import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.UnhandledRejectionException;
import io.vavr.Tuple;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Settling a promise, against everything else that can be done to it. */
class SettleTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void t3_ofThreeWhoSettleOneWins() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();
            var calls = new AtomicInteger();
            Promise<String> seen = resolver.promise().andFinally(calls::incrementAndGet);

            var onLoop = stage.startOn(loop, () -> resolver.resolve("loop"));
            var rejected = stage.start(() -> resolver.reject(new IOException()));
            var resolved = stage.start(() -> resolver.resolve("thread"));

            assertThat(List.of(onLoop.get(), rejected.get(), resolved.get())).containsOnlyOnce(true);
            String winner = onLoop.get() ? "loop" : resolved.get() ? "thread" : "IOException";
            assertThat(endOf(seen)).isEqualTo(winner);
            assertThat(stage.finish()).isEmpty();
            assertThat(calls).hasValue(1);
            return winner;
        });
    }

    @Test
    void t3_handlersAttachedAsItSettlesEachRunOnce() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();
            var calls = new AtomicInteger();
            Callable<Promise<String>> attach = () -> resolver.promise().tap(value -> calls.incrementAndGet());

            var first = stage.start(attach);
            var second = stage.start(attach);
            var attachedBefore = stage.start(() -> {
                resolver.resolve("value");
                return (first.isDone() ? 1 : 0) + (second.isDone() ? 1 : 0);
            });

            assertThat(endOf(first.get())).isEqualTo("value");
            assertThat(endOf(second.get())).isEqualTo("value");
            assertThat(stage.finish()).isEmpty();
            assertThat(calls).hasValue(2);
            return attachedBefore.get() + " attached before";
        });
    }

    @Test
    void t4_handlersKeepTheirOrderWhenAnotherThreadSettlesBetweenThem() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();
            Promise<String> promise = resolver.promise();
            List<String> order = new ArrayList<>();
            Promise<?> first = stage.startOn(loop, () -> promise.thenAccept(value -> order.add("first")))
                    .get();

            stage.start(() -> resolver.resolve("value"));
            var second = stage.startOn(
                    loop, () -> Tuple.of(promise.state(), promise.thenAccept(value -> order.add("second"))));

            first.join();
            second.get()._2.join();
            assertThat(order).containsExactly("first", "second");
            return second.get()._1;
        });
    }

    @Test
    void c1_eitherTheValueOrTheCancellationWins() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();
            var hookRuns = new AtomicInteger();
            Promise<String> seen = resolver.promise().map(value -> value);

            var cancelled = stage.start(resolver.promise()::cancel);
            var resolved = stage.start(() -> resolver.resolve("value"));
            resolver.onCancel(hookRuns::incrementAndGet);

            assertThat(resolved.get()).isNotEqualTo(cancelled.get());
            assertThat(endOf(seen)).isEqualTo(resolved.get() ? "value" : CANCELLED);
            assertThat(stage.finish()).isEmpty();
            assertThat(hookRuns).hasValue(cancelled.get() ? 1 : 0);
            return seen.state();
        });
    }

    @Test
    void e3_anErrorWhoseStepIsCancelledMeanwhileIsDeliveredOrUnhandled() {
        rejectAsTheConsumerIsCancelled(source -> source.map(value -> value));
    }

    @Test
    void e3_anErrorWhoseCleanupIsCancelledMeanwhileIsDeliveredOrUnhandled() {
        rejectAsTheConsumerIsCancelled(source -> source.andFinally(() -> {}));
    }

    @Test
    void e3_anErrorWhoseGatherIsCancelledMeanwhileIsDeliveredOrUnhandled() {
        rejectAsTheConsumerIsCancelled(source -> Promise.gather(List.of(source)));
    }

    @Test
    void e3_anErrorWhoseMapConcurrentIsCancelledMeanwhileIsDeliveredOrUnhandled() {
        rejectAsTheConsumerIsCancelled(source -> Promise.mapConcurrent(List.of(1), 1, item -> source));
    }

    private void rejectAsTheConsumerIsCancelled(Function<Promise<String>, Promise<?>> consume) {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();
            Promise<?> consumer =
                    stage.startOn(loop, () -> consume.apply(resolver.promise())).get();

            var rejected = stage.startOn(loop, () -> resolver.reject(new IOException()));
            var cancelled = stage.start(consumer::cancel);

            assertThat(rejected.get()).isTrue();
            assertThat(endOf(consumer)).isEqualTo(cancelled.get() ? CANCELLED : "IOException");
            assertThat(stage.finish())
                    .hasSize(cancelled.get() ? 1 : 0)
                    .allMatch(UnhandledRejectionException.class::isInstance);
            return consumer.state();
        });
    }

    @Test
    void c6_aTimeoutLosesToASourceThatHasSettled() {
        explorer.explore(stage -> {
            EventLoop loop = stage.newVirtualTimeLoop();
            var hookRuns = new AtomicInteger();
            var almostDue = new CountDownLatch(1);
            var settledInTime = new AtomicBoolean();
            Resolver<String> resolver =
                    stage.startOn(loop, Promise::<String>resolver).get();
            Promise<String> source = resolver.promise();

            var resolved = stage.start(() -> {
                almostDue.await();
                return resolver.resolve("value");
            });
            var limited = stage.startOn(loop, () -> {
                resolver.onCancel(hookRuns::incrementAndGet);
                loop.setTimeout(ofSeconds(1), almostDue::countDown);
                loop.setTimeout(ofSeconds(1), () -> settledInTime.set(source.state() == Promise.State.FULFILLED));
                return source.timeout(ofSeconds(1));
            });

            String end = endOf(limited.get());
            if (settledInTime.get()) {
                assertThat(end).isEqualTo("value");
            } else if (resolved.get()) {
                assertThat(end).isIn("value", "TimeoutException"); // C5: a value in transit can be dropped
            } else {
                assertThat(end).isEqualTo("TimeoutException");
            }
            int hooksDue = resolved.get() ? 0 : 1;
            assertThat(stage.finish()).isEmpty();
            assertThat(hookRuns).hasValue(hooksDue);
            return end + ", source " + source.state();
        });
    }

    @Test
    void c6_aTimeoutSetAsItsSourceSettlesLeavesNoTimer() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();

            stage.startOn(loop, () -> resolver.resolve("value"));
            Promise<String> limited = resolver.promise().timeout(ofHours(1));
            Promise.State atOnce = limited.state();

            assertThat(endOf(limited)).isEqualTo("value");
            assertThat(stage.startOn(loop, () -> loop.stats().timers()).get()).isZero();
            return atOnce;
        });
    }
}
