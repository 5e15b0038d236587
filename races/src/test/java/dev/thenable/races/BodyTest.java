package dev.thenable.races;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Work;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The turn passing between a loop and its bodies, against cancellation and interrupts. */
class BodyTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void a3_aBodyCancelledAsItResumesIsToldOnce() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<String> gate = Promise.resolver();
            Resolver<String> cleanup = Promise.resolver();
            var cleaning = new CountDownLatch(1);
            List<String> log = new ArrayList<>();
            Promise<?> body = stage.startOn(
                            loop,
                            () -> async(() -> {
                                try {
                                    log.add(await(gate.promise()));
                                    await(Promise.resolver().promise());
                                } finally {
                                    cleaning.countDown();
                                    log.add(await(cleanup.promise()));
                                }
                            }))
                    .get();
            Promise<?> ended = body.andFinally(() -> log.add("ended"));

            stage.start(() -> gate.resolve("resumed"));
            assertThat(body.cancel()).isTrue();
            cleaning.await();
            cleanup.resolve("cleaned");

            assertThat(endOf(ended)).isEqualTo(CANCELLED);
            assertThat(log).isIn(List.of("resumed", "cleaned", "ended"), List.of("cleaned", "ended"));
            return log;
        });
    }

    @Test
    void a3_e3_anErrorThatArrivesWithTheCancelIsSeenOnceAndDoesNotUseItUp() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<String> attempt = Promise.resolver();
            List<Throwable> caught = new ArrayList<>();
            Promise<?> body = stage.startOn(
                            loop,
                            () -> async(() -> {
                                try {
                                    await(attempt.promise());
                                } catch (IOException e) {
                                    caught.add(e);
                                }
                                await(Promise.resolver().promise());
                            }))
                    .get();
            Promise<?> ended = body.andFinally(() -> {});

            stage.start(() -> attempt.reject(new IOException()));
            assertThat(body.cancel()).isTrue();

            assertThat(endOf(ended)).isEqualTo(CANCELLED);
            assertThat(stage.finish()).hasSize(1 - caught.size());
            return caught.isEmpty() ? "reported" : "caught";
        });
    }

    @Test
    void a7_aCancelledAwaitEndsAfterTheBodyThatItStoppedOnAnotherLoop() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            EventLoop other = stage.newLoop();
            Resolver<String> gate = Promise.resolver();
            Queue<String> log = new ConcurrentLinkedQueue<>();
            Promise<?> body = async(loop, () -> {
                try {
                    await(async(other, () -> {
                        try {
                            await(gate.promise());
                        } finally {
                            log.add("inner");
                        }
                    }));
                } finally {
                    log.add("outer");
                }
            });
            Promise<?> ended = body.andFinally(() -> log.add("ended"));

            stage.start(() -> gate.resolve("open"));
            stage.startOn(other, body::cancel);
            endOf(ended);

            assertThat(stage.finish()).isEmpty();
            assertThat(List.copyOf(log))
                    .isIn(List.of("inner", "outer", "ended"), List.of("outer", "ended"), List.of("ended"));
            return log;
        });
    }

    @Test
    void t1_anInterruptGivesNoBodyTheTurnAndIsKept() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<String> gate = Promise.resolver();
            Resolver<String> interrupted = Promise.resolver();
            List<Thread> threads = new ArrayList<>();
            Work<String> work = () -> {
                threads.add(Thread.currentThread());
                await(gate.promise()); // the first body hands the turn straight to the second
                boolean hadTurn = loop.inLoop();
                await(interrupted.promise());
                return hadTurn && loop.inLoop() ? "interrupted: " + Thread.interrupted() : "ran out of turn";
            };
            Promise<List<String>> both = stage.startOn(loop, () -> Promise.gather(List.of(async(work), async(work))))
                    .get();

            stage.start(() -> gate.resolve("open"));
            threads.get(1).interrupt();
            interrupted.resolve("sent");

            assertThat(both.join()).containsExactly("interrupted: false", "interrupted: true");
            return "kept";
        });
    }

    @Test
    void a2_aThreadInterruptedAsItsPromiseSettlesLosesNeither() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();
            Thread waiter = Thread.currentThread();

            var sent = new Semaphore(0);
            stage.start(() -> {
                waiter.interrupt();
                sent.release();
                return true;
            });
            stage.start(() -> resolver.resolve("value"));
            String end = endOf(resolver.promise());
            sent.acquireUninterruptibly();

            assertThat(end).isEqualTo(Thread.interrupted() ? "value" : "InterruptedException");
            return end;
        });
    }
}
