package dev.thenable.threadless;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a threadless body is stopped, and what it lets go of. */
@Threadless
class StoppingTest extends ThreadlessFixture {
    private final List<WeakReference<Object>> tracked = new CopyOnWriteArrayList<>();

    enum Stop {
        CANCEL,
        TIMEOUT,
        CLOSE;

        void apply(Promise<?> body, EventLoop loop) {
            switch (this) {
                case CANCEL -> body.cancel();
                case TIMEOUT -> body.timeout(ofMillis(1)).onSettled((value, error) -> {});
                case CLOSE -> loop.close();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"CANCEL,true", "CANCEL,false", "TIMEOUT,true", "TIMEOUT,false", "CLOSE,true", "CLOSE,false"})
    void w2_aStoppedBodyCleansUpOnItsLoopsThread(Stop stop, boolean fromItsLoop) throws Exception {
        Thread ofLoop = loopThread();
        Resolver<Thread> cleaned = Promise.resolver();
        Promise<Void> body = test.call(() -> async(() -> {
            log.add(Async.isCancelled());
            try {
                await(Promise.create(source -> source.onCancel(() -> log.add("source stopped"))));
            } catch (CancellationException cancelled) {
                log.add(Async.isCancelled());
                throw cancelled;
            } finally {
                await(pause());
                cleaned.resolve(Thread.currentThread());
            }
        }));

        if (fromItsLoop) {
            test.loop().execute(() -> stop.apply(body, test.loop()));
        } else {
            stop.apply(body, test.loop());
        }

        assertThat(cleaned.promise().join()).isSameAs(ofLoop);
        assertThat(log).containsExactly(false, "source stopped", true);
        assertThat(body.state()).isEqualTo(Promise.State.CANCELLED);
        test.loop().close();
        assertThat(test.loop().stats().suspendedBodies()).isZero();
    }

    @Test
    void w2_aRunningBodySeesACancelFromAnotherThreadAndItsNextAwaitThrows() throws Exception {
        var running = new Semaphore(0);
        var goOn = new Semaphore(0);
        Promise<Void> body = async(test.loop(), () -> {
            running.release();
            goOn.acquire();
            log.add(Async.isCancelled());
            async(() -> log.add(Async.isCancelled())); // begins a microtask later, since a cancel is due (A1)
            log.add(Async.isCancelled());
            await(Promise.resolve());
            log.add("unreached");
        });
        running.acquire();
        body.cancel();
        goOn.release();

        assertThat(test.call(Async::isCancelled)).isFalse();
        assertThat(log).containsExactly(true, true, false);
    }

    @Test
    void w2_statsCountABodyOnlyWhileItIsSuspended() throws Exception {
        Promise<Void> body = async(test.loop(), () -> {
            log.add(test.loop().stats().suspendedBodies());
            await(gate.promise());
            log.add(test.loop().stats().suspendedBodies());
        });
        assertThat(suspendedBodies()).isOne();
        gate.resolve("open");
        body.join();

        assertThat(log).containsExactly(0, 0);
        assertThat(suspendedBodies()).isZero();
    }

    private static void assertReportAt(Throwable report, String message, Object line) {
        assertThat(report).isInstanceOf(IllegalStateException.class).hasMessageContaining(message);
        assertThat(report.getStackTrace()[0].getFileName()).isEqualTo("StoppingTest.java");
        assertThat(report.getStackTrace()[0].getLineNumber()).isEqualTo(line);
    }

    @Tag("slow") // cleanup gets five real seconds
    @Test
    void w2_l1_aBodyThatSwallowsEverythingForEverIsReportedAndAbandonedAtClose() throws Exception {
        test.run(() -> async(() -> {
            while (true) {
                try {
                    log.add(thisLine() + 1);
                    await(longSleep());
                } catch (Throwable swallowed) {
                    // It goes on.
                }
            }
        }));
        test.loop().close();

        assertThat(test.takeReports())
                .singleElement()
                .satisfies(report -> assertReportAt(report, "CancellationException", log.get(0)));
        assertThat(test.loop().stats().suspendedBodies()).isZero();
    }

    @Tag("slow") // the report comes after five real seconds
    @Test
    void w2_c8_theReportOfABodyThatHasNotEndedHasItsLine() throws Exception {
        test.run(() -> async(() -> {
                    try {
                        await(longSleep());
                    } catch (CancellationException swallowed) {
                        log.add(thisLine() + 1);
                        await(gate.promise());
                    }
                })
                .cancel());
        Throwable report = test.takeReport();
        gate.resolve("open");

        assertReportAt(report, "was cancelled 5 s ago", log.get(0));
    }

    private Object track() {
        Object value = new Object();
        tracked.add(new WeakReference<>(value));
        return value;
    }

    private void assertCollected(int count) {
        assertThat(tracked).hasSize(count);
        Awaitility.await().pollInterval(ofMillis(10)).untilAsserted(() -> {
            System.gc();
            assertThat(tracked).allMatch(reference -> reference.refersTo(null));
        });
    }

    @Test
    void w2_aSuspendedBodyKeepsNothingFromItsEarlierSuspensions() {
        Resolver<Boolean> last = Promise.resolver();
        Promise<String> body = async(test.loop(), () -> {
            // The operands are saved at the await, and there are more than a frame holds without an array.
            log.add(List.of(track(), track(), track(), track(), track(), await(pause().map(slept -> track())))
                    .size());
            last.resolve(true);
            return await(gate.promise());
        });
        last.promise().join();

        assertCollected(6);
        gate.resolve("open");
        assertThat(body.join()).isEqualTo("open");
    }

    private Promise<Integer> holding(Object captured, Promise<?> awaited) {
        return async(() -> List.of(track(), track(), track(), track(), await(awaited), captured)
                .size());
    }

    @Test
    void w2_anEndedBodyKeepsNeitherItsVariablesNorItsContext() throws Exception {
        AsyncLocal<Object> local = AsyncLocal.create();
        Promise<Integer> finished =
                test.call(() -> local.callWith(track(), () -> holding(track(), pause().map(slept -> track()))));
        Promise<Integer> cancelled = test.call(() -> local.callWith(track(), () -> holding(track(), gate.promise())));
        finished.join();
        cancelled.cancel();

        assertCollected(13);
        assertThat(finished.resultNow()).isEqualTo(6);
        assertThat(cancelled.state()).isEqualTo(Promise.State.CANCELLED);
    }
}
