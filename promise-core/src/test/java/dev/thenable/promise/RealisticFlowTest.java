package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Disturbs each flow at every step in turn. Whatever happens, it must leave nothing behind (C3, C4, C5). */
class RealisticFlowTest extends PromiseFixture {
    /** Half a request, so that a sweep lands both inside each step and on its boundary. */
    private static final int STRIDE_MILLIS = 5;

    /** More than any flow takes to get from one answer to its next request. */
    private static final int TICKS = 16;

    @ParameterizedTest
    @EnumSource
    void c4_anUndisturbedFlowMakesItsRequestsInOrder(RealisticFlow flow) {
        inBody(() -> {
            FakeRemote remote = new FakeRemote();
            assertThat(await(flow.start(remote))).isEqualTo(flow.result);
            assertThat(remote.requests).isEqualTo(flow.requests);
            assertNothingLeft(remote, "undisturbed");
        });
    }

    @ParameterizedTest
    @EnumSource
    void c4_cancelledAtEveryMoment(RealisticFlow flow) {
        inBody(() -> {
            long length = lengthMillis(flow);
            for (int at = 0; at < length; at += STRIDE_MILLIS) {
                FakeRemote remote = new FakeRemote();
                Promise<String> running = flow.start(remote);
                await(Promise.sleep(ofMillis(at)));
                remote.stopped = running.cancel();
                String when = "cancelled at " + at + " ms";
                assertThat(errorOf(running)).as(when).isInstanceOf(CancellationException.class);
                assertNothingLeft(remote, when);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void c5_cancelledAtEveryTickWhileAnAnswerIsInTransit(RealisticFlow flow) {
        inBody(() -> {
            for (int step = 0; step < flow.requests.size(); step++) {
                for (int ticks = 0; ticks < TICKS; ticks++) {
                    cancelAfterAnswer(flow, step, ticks);
                }
            }
        });
        // E3: a poll's "not ready" that the cancel overtook has lost its consumer, so it is reported.
        test.loop().close();
        assertThat(test.takeReports())
                .allSatisfy(report -> assertThat(report)
                        .isInstanceOf(UnhandledRejectionException.class)
                        .hasCauseInstanceOf(NoSuchElementException.class));
    }

    @ParameterizedTest
    @EnumSource
    void c6_timedOutAtEveryMoment(RealisticFlow flow) {
        inBody(() -> {
            long length = lengthMillis(flow);
            for (int limit = 0; limit < length; limit += STRIDE_MILLIS) {
                FakeRemote remote = new FakeRemote();
                long start = nowMillis();
                String when = "timed out at " + limit + " ms";
                assertThat(errorOf(flow.start(remote).timeout(ofMillis(limit))))
                        .as(when)
                        .isInstanceOf(TimeoutException.class);
                remote.stopped = true;
                assertThat(nowMillis() - start).as(when).isEqualTo(limit);
                assertNothingLeft(remote, when);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void c4_failedAtEveryStep(RealisticFlow flow) {
        inBody(() -> {
            for (int step = 0; step < flow.requests.size(); step++) {
                FakeRemote remote = new FakeRemote();
                remote.failing = step;
                String when = "failed at step " + step + ", " + flow.requests.get(step);
                assertThat(errorOf(flow.start(remote))).as(when).isSameAs(remote.outage);
                assertThat(remote.inFlight)
                        .as("requests that outlive a flow " + when)
                        .isZero();
                assertNothingLeft(remote, when);
            }
        });
    }

    private void cancelAfterAnswer(RealisticFlow flow, int step, int ticks) throws Exception {
        FakeRemote remote = new FakeRemote();
        Promise<String> running = flow.start(remote);
        remote.afterAnswer = answered -> {
            if (answered == step) {
                afterTicks(ticks, () -> remote.stopped = running.cancel());
            }
        };
        Throwable error = errorOf(running);
        String when = "cancelled " + ticks + " ticks after step " + step + ", " + flow.requests.get(step);
        if (remote.stopped) {
            assertThat(error).as(when).isInstanceOf(CancellationException.class);
        } else {
            assertThat(step).as("only the last answer can beat a cancel").isEqualTo(flow.requests.size() - 1);
            assertThat(running.resultNow()).as(when).isEqualTo(flow.result);
        }
        assertNothingLeft(remote, when);
    }

    private void afterTicks(int ticks, Runnable action) {
        if (ticks == 0) {
            action.run();
        } else {
            test.loop().queueMicrotask(() -> afterTicks(ticks - 1, action));
        }
    }

    private long lengthMillis(RealisticFlow flow) throws Exception {
        long start = nowMillis();
        await(flow.start(new FakeRemote()));
        return nowMillis() - start;
    }

    /** Waits only as long as the server is busy: a longer wait would let a forgotten timer fire unseen. */
    private void assertNothingLeft(FakeRemote remote, String when) throws Exception {
        do {
            await(Promise.sleep(ofMillis(1)));
        } while (remote.inFlight > 0);
        assertThat(remote.offences).as(when).isEmpty();
        assertThat(remote.released).as(when).containsExactlyInAnyOrderElementsOf(remote.opened);
        assertThat(test.loop().stats().timers()).as("timers, " + when).isZero();
        assertThat(test.loop().stats().suspendedBodies()).as("bodies, " + when).isZero();
    }
}
