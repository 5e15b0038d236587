package dev.thenable.races;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.wait.Wait;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Work;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Work that is stopped from another thread just as it starts or ends. */
class StopTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void c3_blockingWorkNeverStartsOrIsLeftAloneAndWaitedFor() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Queue<String> log = new ConcurrentLinkedQueue<>();
            var error = new IOException();
            Promise<String> work = Promise.blocking(
                    (Work<String>) () -> {
                        log.add("begun");
                        log.add(Thread.interrupted() ? "interrupted" : "left alone");
                        throw error;
                    },
                    stage.executor());

            var cancelled = stage.start(work::cancel);
            Promise<?> ended = work.andFinally(() -> log.add("cleanup"));

            assertThat(endOf(ended)).isEqualTo(cancelled.get() ? CANCELLED : "IOException");
            List<Throwable> reported = stage.finish();
            boolean begun = log.contains("begun");
            assertThat(List.copyOf(log))
                    .isEqualTo(begun ? List.of("begun", "left alone", "cleanup") : List.of("cleanup"));
            assertThat(reported).isEqualTo(begun && cancelled.get() ? List.of(error) : List.of());
            return work.state() + (begun ? ", begun" : ", not begun");
        });
    }

    @Test
    void a7_whatBlockingOpensAsItsBodyIsCancelledIsClosedBeforeTheBodyEnds() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Queue<String> log = new ConcurrentLinkedQueue<>();
            var started = new CountDownLatch(1);
            Work<AutoCloseable> open = () -> {
                log.add("opened");
                return () -> log.add("closed");
            };
            Promise<?> body = async(loop, () -> {
                started.countDown();
                try (AutoCloseable unused = await(Promise.blocking(open, stage.executor()))) {
                    await(Promise.resolver().promise());
                }
            });
            Promise<?> ended = body.andFinally(() -> log.add("ended"));

            started.await();
            assertThat(body.cancel()).isTrue();

            assertThat(endOf(ended)).isEqualTo(CANCELLED);
            assertThat(stage.finish()).isEmpty();
            assertThat(List.copyOf(log)).isIn(List.of("opened", "closed", "ended"), List.of("ended"));
            return log;
        });
    }

    @Test
    void c10_aRepeatCancelledBetweenRunsLeavesNoRunBehind() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            var runs = new AtomicInteger();
            var withdrawals = new AtomicInteger();
            var secondIsNear = new CountDownLatch(1);
            Callable<Promise<?>> run = () -> {
                if (runs.incrementAndGet() == 1) {
                    return Promise.sleep(Duration.ZERO).tap(slept -> loop.execute(secondIsNear::countDown));
                }
                return Promise.create(endless -> endless.onCancel(withdrawals::incrementAndGet));
            };
            Promise<?> job = Promise.repeat(Duration.ZERO, run);
            Promise<?> ended = job.andFinally(() -> {});

            stage.start(() -> {
                secondIsNear.await();
                return job.cancel();
            });

            assertThat(endOf(ended)).isEqualTo(CANCELLED);
            assertThat(stage.finish()).isEmpty();
            assertThat(runs.get()).isBetween(1, 2);
            assertThat(withdrawals).hasValue(runs.get() - 1);
            assertThat(Loop.behind(loop).waits().size(Wait.Kind.RECURRING))
                    .as("a run for closing to wait for")
                    .isZero();
            return runs + " runs";
        });
    }

    @Test
    void c11_aSelectThatTwoThreadsDecideWithdrawsFromEachLoserOnce() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Queue<String> withdrawn = new ConcurrentLinkedQueue<>();
            Resolver<String> a = Promise.resolver();
            Resolver<String> b = Promise.resolver();
            Resolver<String> idle = Promise.resolver();
            a.onCancel(() -> withdrawn.add("a"));
            b.onCancel(() -> withdrawn.add("b"));
            idle.onCancel(() -> withdrawn.add("idle"));

            var first = stage.start(() -> a.resolve("a"));
            var second = stage.start(() -> b.resolve("b"));
            String winner = endOf(Promise.select(a.promise(), b.promise(), idle.promise()));

            assertThat(winner).isIn("a", "b");
            assertThat(winner.equals("a") ? first.get() : second.get()).isTrue();
            List<String> losers =
                    first.get() && second.get() ? List.of("idle") : List.of("idle", winner.equals("a") ? "b" : "a");
            assertThat(stage.finish()).isEmpty();
            assertThat(withdrawn).containsExactlyInAnyOrderElementsOf(losers);
            return winner + ", not " + losers;
        });
    }
}
