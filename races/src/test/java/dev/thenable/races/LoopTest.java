package dev.thenable.races;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Work that reaches a loop as it falls asleep or closes, and loops that send each other work. */
class LoopTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void t3_aTaskSentAsTheLoopFallsAsleepRuns() {
        explorer.explore(stage -> {
            EventLoop loop = stage.newLoop();
            List<Integer> order = new ArrayList<>();

            // Each task is the loop's last, so the next one finds it on its way to sleep.
            for (int i = 0; i < 3; i++) {
                int number = i;
                stage.startOn(loop, () -> order.add(number)).get();
            }

            assertThat(order).containsExactly(0, 1, 2);
            return "ran";
        });
    }

    @Test
    void h1_tasksSentAsAHostedLoopGoesIdleRunOneAtATime() {
        explorer.explore(stage -> {
            EventLoop loop = stage.newHostedLoop();
            var inside = new AtomicInteger();
            Callable<Integer> alone = () -> {
                inside.incrementAndGet();
                return inside.getAndDecrement();
            };

            var other = stage.start(() -> {
                var task = new FutureTask<>(alone);
                loop.execute(task);
                return task.get();
            });
            for (int i = 0; i < 3; i++) {
                assertThat(stage.startOn(loop, alone).get()).isOne();
            }

            assertThat(other.get()).isOne();
            return "ran";
        });
    }

    @Test
    void l2_aTaskSentAsTheLoopClosesRunsOrIsRefused() {
        explorer.explore(stage -> {
            EventLoop loop = stage.newLoop();
            var runs = new AtomicInteger();

            var accepted = stage.start(() -> {
                try {
                    loop.execute(runs::incrementAndGet);
                    return true;
                } catch (RejectedExecutionException e) {
                    return false;
                }
            });
            loop.close();

            assertThat(runs).hasValue(accepted.get() ? 1 : 0);
            return accepted.get() ? "ran" : "refused";
        });
    }

    @Test
    void l1_aBodySentAsTheLoopClosesIsCancelledOrRefused() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            EventLoop loop = stage.newLoop();

            var body = stage.start(() ->
                    endOf(async(loop, () -> await(Promise.resolver().promise()))));
            loop.close();

            assertThat(body.get()).isIn(CANCELLED, "RejectedExecutionException");
            return body.get();
        });
    }

    @Test
    void l2_anOutcomeSentAsTheLoopClosesIsNotLost() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            EventLoop loop = stage.newLoop();
            Resolver<String> resolver = Promise.resolver();
            var callbacks = new AtomicInteger();
            Promise<String> derived = stage.startOn(loop, () -> {
                        resolver.promise().onSettled((value, error) -> callbacks.incrementAndGet());
                        return resolver.promise().map(value -> value);
                    })
                    .get();

            var resolved = stage.start(() -> resolver.resolve("value"));
            loop.close();

            assertThat(resolved.get()).isTrue();
            assertThat(endOf(derived)).isIn("value", CANCELLED);
            assertThat(stage.finish()).isEmpty();
            assertThat(callbacks).hasValue(1);
            return derived.state();
        });
    }

    @Test
    void l1_closeGracefullyWaitsForACallbackThatAnotherThreadSettles() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            EventLoop loop = stage.newLoop();
            Resolver<String> resolver = Promise.resolver();
            var handledOnLoop = new AtomicInteger();
            stage.startOn(
                            loop,
                            () -> resolver.promise()
                                    .thenAccept(value -> handledOnLoop.addAndGet(loop.inLoop() ? 1 : 0)))
                    .get();

            var resolved = stage.start(() -> resolver.resolve("value"));
            boolean finished = loop.closeGracefully(ChronoUnit.FOREVER.getDuration());

            assertThat(finished).isTrue();
            assertThat(handledOnLoop).hasValue(1);
            assertThat(resolved.get()).isTrue();
            return "handled";
        });
    }

    @Test
    void t2_twoLoopsSettleEachOthersPromises() {
        explorer.explore(stage -> {
            EventLoop left = stage.newLoop();
            EventLoop right = stage.newLoop();
            Resolver<String> toLeft =
                    stage.startOn(left, Promise::<String>resolver).get();
            Resolver<String> toRight =
                    stage.startOn(right, Promise::<String>resolver).get();

            var onLeft = stage.startOn(left, () -> exchange(left, toLeft, toRight));
            var onRight = stage.startOn(right, () -> exchange(right, toRight, toLeft));

            assertThat(onLeft.get().join()).containsExactly("mine, here", "theirs, here");
            assertThat(onRight.get().join()).containsExactly("mine, here", "theirs, here");
            return "exchanged";
        });
    }

    /** Listens to both promises, so each has consumers on both loops, and settles the other loop's. */
    private static Promise<List<String>> exchange(EventLoop here, Resolver<String> mine, Resolver<String> theirs) {
        Promise<List<String>> both = Promise.gather(List.of(
                mine.promise().map(value -> "mine, " + (here.inLoop() ? "here" : "elsewhere")),
                theirs.promise().map(value -> "theirs, " + (here.inLoop() ? "here" : "elsewhere"))));
        theirs.resolve("value");
        return both;
    }
}
