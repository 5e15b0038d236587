package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

@Threadless
class BodyCancellationTest extends CancellationFixture {
    @Test
    void a3_awaitThrowsOnceSoFinallyMayAwaitAgain() {
        inBody(() -> {
            waitThenRollBack("body").cancel();
            await(sleep(20));
            assertThat(log).containsExactly("body rolled back");
        });
    }

    @Test
    void a3_aSettledValueIsDeliveredAndTheNextAwaitWithdrawsAndThrows() {
        inBody(() -> {
            Resolver<String> first = Promise.resolver();
            Promise<Object> second = endless("second");
            Promise<Void> body = async(() -> {
                log.add(await(first.promise()));
                try {
                    await(second);
                } catch (Exception thrown) {
                    log.add(thrown.getClass());
                }
            });
            first.resolve("value");
            body.cancel();
            runQueued();
            assertThat(log).containsExactly("value", "second stopped", CancellationException.class);
        });
    }

    @Test
    void a4_aCancelledScopeStopsWhatItIsGivenToOwn() {
        inBody(() -> {
            Resolver<String> first = Promise.resolver();
            Promise<Void> scope = Async.runScope(tasks -> {
                log.add(await(first.promise()));
                await(tasks.own(endless("second")));
            });
            first.resolve("value");
            scope.cancel();
            runQueued();
            assertThat(log).containsExactly("value", "second stopped");
        });
    }

    @Test
    void a3_aRetryLoopGetsTheErrorThatHadArrivedAndThenItsCancellation() {
        inBody(() -> {
            Resolver<String> first = Promise.resolver();
            Promise<Void> body = async(() -> {
                try {
                    for (int attempt = 0; attempt < 3; attempt++) {
                        try {
                            await(first.promise());
                        } catch (IOException down) {
                            log.add(down);
                            await(sleep(1));
                        }
                    }
                } finally {
                    await(slowly("cleaned up"));
                }
            });
            first.reject(boom);
            body.cancel();
            await(sleep(20));
            assertThat(log).containsExactly(boom, "cleaned up");
        });
    }

    @Test
    void isCancelledTellsABodyAboutItselfOnly() {
        inBody(() -> {
            async(() -> {
                        log.add(Async.isCancelled());
                        try {
                            await(sleep(100));
                        } catch (CancellationException swallowed) {
                            // It goes on.
                        }
                        log.add(Async.isCancelled());
                    })
                    .cancel();
            runQueued();
            assertThat(log).containsExactly(false, true);
            assertThat(Async.isCancelled()).isFalse();
            assertThat(await(Promise.blocking(Async::isCancelled))).isFalse();
        });
    }

    @Test
    void a4_aScopeWaitsForItsChildrenAndTheirs() {
        inBody(() -> {
            assertThat(await(Async.<String>scope(scope -> {
                        scope.fork(() -> {
                            await(slowly("child"));
                            scope.fork(() -> await(slowly("grandchild")));
                        });
                        return "value";
                    })))
                    .isEqualTo("value");
            assertThat(log).containsExactly("child", "grandchild");
        });
    }

    @Test
    void a4_aSiblingsRollbackFinishesBeforeTheScopeRejects() {
        inBody(() -> {
            assertThat(errorOf(Async.runScope(scope -> {
                        scope.fork(() -> await(failAfter(5, boom)));
                        waitThenRollBack(scope, "sibling");
                        try {
                            await(Promise.sleep(ofHours(1)));
                        } finally {
                            await(slowly("body rolled back"));
                        }
                    })))
                    .isSameAs(boom);
            assertThat(log).containsExactly("sibling rolled back", "body rolled back");
            assertThat(nowMillis()).isEqualTo(15);
        });
    }

    @Test
    void a4_aBodyThatAwaitsAFailingChildIsCancelledAndItsFinallyMayAwait() {
        inBody(() -> {
            assertThat(errorOf(Async.runScope(scope -> {
                        try {
                            await(scope.own(failAfter(5, boom)));
                        } catch (CancellationException thrown) {
                            log.add(thrown.getCause());
                        } finally {
                            await(slowly("cleaned up"));
                        }
                    })))
                    .isSameAs(boom);
            assertThat(log).containsExactly(boom, "cleaned up");
        });
    }

    @Test
    void a4_onlyADifferentLaterErrorIsReported() {
        inBody(() -> {
            IOException later = new IOException("later");
            assertThat(errorOf(Async.runScope(scope -> {
                        Promise<Object> failing = scope.fork(() -> await(failAfter(5, boom)));
                        scope.fork(() -> await(failing));
                        scope.fork(() -> {
                            try {
                                await(sleep(100));
                            } catch (CancellationException swallowed) {
                                // It goes on.
                            }
                            throw later;
                        });
                        await(failing);
                    })))
                    .isSameAs(boom);
            assertThat(test.takeReports()).containsExactly(later);
        });
    }

    @Test
    void a4_aCancelledChildIsNoFailureAndTheScopeIsNoConsumer() {
        inBody(() -> {
            await(Async.runScope(scope -> {
                try {
                    await(waitThenRollBack(scope, "child").timeout(ofMillis(5)));
                } catch (TimeoutException swallowed) {
                    // It goes on.
                }
            }));
            assertThat(log).containsExactly("child rolled back");
            assertThat(nowMillis()).isEqualTo(15);
        });
    }

    @Test
    void a4_aChildForkedInACancelledScopeNeverStarts() {
        inBody(() -> {
            Async.runScope(scope -> {
                        try {
                            await(sleep(100));
                        } catch (CancellationException swallowed) {
                            // It goes on.
                        }
                        scope.fork(() -> log.add("started"));
                    })
                    .andFinally(() -> log.add("ended"))
                    .cancel();
            runQueued();
            assertThat(log).containsExactly("ended");
        });
    }

    @Test
    void a4_forkAfterTheEndThrows() {
        inBody(() -> {
            TaskScope ended = await(Async.<TaskScope>scope(scope -> scope));
            assertThatThrownBy(() -> ended.fork(() -> log.add("started"))).isInstanceOf(IllegalStateException.class);
            assertThat(log).isEmpty();
        });
    }

    @Test
    void a5_aPromiseThatAForkedBodyReturnsIsWaitedForAndItsErrorCounts() {
        inBody(() -> {
            assertThat(errorOf(Async.runScope(scope -> scope.fork(() -> failAfter(5, boom)))))
                    .isSameAs(boom);
        });
    }

    @Test
    void e4_aCancelledBodyThatThrowsSomethingElseIsReported() throws Exception {
        test.run(() -> async(() -> {
                    try {
                        await(sleep(100));
                    } catch (CancellationException swallowed) {
                        // It goes on.
                    }
                    throwBoom();
                })
                .cancel());
        assertThat(test.takeReport()).isSameAs(boom);
    }

    @Test
    void a4_ofTwoOwnedPromisesThatFailTogetherTheSecondIsReported() throws Exception {
        IllegalStateException second = new IllegalStateException();
        inBody(() -> assertThat(errorOf(Async.runScope(scope -> {
                    scope.own(Promise.reject(boom));
                    scope.own(Promise.reject(second));
                })))
                .isSameAs(boom));
        assertThat(test.takeReports()).containsExactly(second);
    }

    @Test
    void a3_anErrorThatABodyCaughtEarlierIsNotTheOneThrow() {
        inBody(() -> {
            Promise<Void> body = async(() -> {
                try {
                    await(failAfter(1, boom));
                } catch (Exception thrown) {
                    log.add(thrown);
                }
                await(endless("wait"));
            });
            await(sleep(5));
            body.cancel();
            runQueued();
            assertThat(log).containsExactly(boom, "wait stopped");
        });
    }
}
