package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Promise.State.CANCELLED;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

@Threadless
class RepeatTest extends CancellationFixture {
    @Test
    void c10_itRunsAtOnceAndPausesAfterEachRunUntilOneFails() {
        inBody(() -> {
            Promise<Void> job = Promise.repeat(
                    ofMillis(10),
                    () -> async(() -> {
                        log.add(nowMillis());
                        await(sleep(25));
                        return log.size() == 3 ? throwBoom() : "done";
                    }));
            assertThat(errorOf(job)).isSameAs(boom);
            await(sleep(100));
            assertThat(log).containsExactly(0L, 35L, 70L);
        });
    }

    @Test
    void c10_e6_aRunThatThrowsOrReturnsNullEndsIt() {
        inBody(() -> {
            assertThat(errorOf(Promise.repeat(ZERO, this::throwBoom))).isSameAs(boom);
            assertThat(errorOf(Promise.repeat(ZERO, () -> null))).hasMessageContaining("returned null");
        });
    }

    @Test
    void c10_aTimeoutWithdrawsFromTheRunAndACancelFromThePause() {
        inBody(() -> {
            assertThat(errorOf(Promise.repeat(ZERO, () -> endless("run")).timeout(ofMillis(5))))
                    .isInstanceOf(TimeoutException.class);
            Promise<Void> pausing = Promise.repeat(ofMillis(10), () -> Promise.resolve(log.add("once")));
            await(sleep(5));
            pausing.cancel();
            await(sleep(50));
            assertThat(log).containsExactly("run stopped", "once");
        });
        assertThat(test.loop().closeGracefully(ofSeconds(20))).isTrue();
    }

    @Test
    void c10_t5_withoutAPauseTasksStillGetTheirTurnAndEachRunHasTheContext() {
        AsyncLocal<String> name = AsyncLocal.create();
        inBody(() -> {
            Promise<Void> job =
                    name.callWith("job", () -> Promise.repeat(ZERO, () -> Promise.resolve(log.add(name.get()))));
            for (int turn = 0; turn < 5; turn++) {
                await(Promise.startOn(test.loop(), Promise::resolve));
            }
            job.cancel();
            assertThat(log).hasSizeBetween(2, 10).containsOnly("job");
        });
    }

    @Test
    void c10_closeGracefullyWaitsForARunWhateverItWaitsOnAndNotForTheNext() throws Exception {
        EventLoop loop = test.newLoop(EventLoop.builder());
        EventLoop elsewhere = test.newLoop(EventLoop.builder());
        var begun = new CountDownLatch(1);
        Promise<Void> job = Promise.startOn(
                loop,
                () -> Promise.repeat(ofHours(1), () -> {
                    begun.countDown();
                    return Promise.startOn(elsewhere, () -> sleep(50)).map(slept -> log.add("finished"));
                }));
        begun.await();

        assertThat(loop.closeGracefully(ofSeconds(20))).isTrue();
        assertThat(log).containsExactly("finished");
        assertThat(job.state()).isEqualTo(CANCELLED);
    }

    @Test
    void c10_jobsThatOverlapEachOtherDoNotKeepTheLoopFromClosingGracefully() {
        EventLoop loop = test.newLoop(EventLoop.builder());
        List<Promise<Void>> jobs = Promise.startOn(
                        loop,
                        () -> Promise.resolve(List.of(
                                Promise.repeat(ZERO, () -> sleep(7)),
                                Promise.repeat(ZERO, () -> sleep(11)),
                                Promise.repeat(ZERO, () -> sleep(13)))))
                .join();

        assertThat(loop.closeGracefully(ofSeconds(20))).isTrue();
        assertThat(jobs).allMatch(job -> job.state() == CANCELLED);
    }

    @Test
    void c10_aRunThatOutlastsTheGraceIsCutShort() {
        EventLoop loop = test.newLoop(EventLoop.builder());
        Promise<Void> job = Promise.startOn(
                        loop, () -> Promise.resolve(Promise.repeat(ZERO, () -> async(() -> await(endless("run"))))))
                .join();

        assertThat(loop.closeGracefully(ofMillis(10))).isFalse();
        assertThat(job.state()).isEqualTo(CANCELLED);
        assertThat(log).containsExactly("run stopped");
    }
}
