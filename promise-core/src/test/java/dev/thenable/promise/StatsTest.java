package dev.thenable.promise;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StatsTest extends MeterFixture {
    private static final long MILLI = 1_000_000;

    @ParameterizedTest
    @EnumSource
    void d1_tasksAreCountedAndHandlersAreNot(Kind kind) {
        EventLoop loop = start(kind);
        for (int i = 0; i < 5_000; i++) {
            loop.execute(() -> Promise.resolve(1).map(n -> n + 1));
        }

        eventually(() -> assertThat(loop.stats().tasksRun()).isEqualTo(5_000));
    }

    @ParameterizedTest
    @EnumSource
    void d1_busyTimeGrowsWhileCodeIsStuckAndStandsStillAtRest(Kind kind) throws Exception {
        EventLoop loop = start(kind);
        block(loop, () -> {});
        letPass(30);
        long stuck = loop.stats().busyNanos();
        assertThat(stuck).isGreaterThan(30 * MILLI);

        gate.complete(null);
        eventually(() -> {
            long before = loop.stats().busyNanos();
            letPass(10);
            assertThat(loop.stats().busyNanos()).isEqualTo(before).isGreaterThanOrEqualTo(stuck);
        });
        long rested = loop.stats().busyNanos();
        letPass(30);
        long start = System.nanoTime();
        loop.close();
        assertThat(loop.stats().busyNanos() - rested).isBetween(0L, System.nanoTime() - start);
    }

    @ParameterizedTest
    @EnumSource
    void d1_lagIsTheAgeOfTheOldestTaskAndNotOfTheStall(Kind kind) throws Exception {
        EventLoop loop = start(kind);
        block(loop, () -> {});
        letPass(30);
        assertThat(loop.stats().lagNanos()).isZero();

        loop.execute(() -> {});
        letPass(20);
        loop.execute(() -> {});
        assertThat(loop.stats().lagNanos()).isGreaterThan(20 * MILLI);

        gate.complete(null);
        eventually(() -> assertThat(loop.stats().lagNanos()).isZero());
    }

    @ParameterizedTest
    @EnumSource
    void d1_aTaskKeepsItsAgeOnceItsTurnHasBegun(Kind kind) {
        EventLoop loop = start(kind);
        loop.execute(() -> {
            loop.execute(this::waitAtGate);
            loop.execute(() -> {});
        });
        eventually(() -> assertThat(loop.stats().tasksRun()).isEqualTo(2));
        letPass(20);

        assertThat(loop.stats().lagNanos()).isGreaterThan(20 * MILLI);
    }

    @ParameterizedTest
    @EnumSource
    void d1_aTaskDoesNotInheritTheAgeOfEarlierOnes(Kind kind) {
        EventLoop loop = start(kind);
        for (int i = 0; i < 2_000; i++) {
            CompletableFuture.runAsync(() -> {}, loop).join();
        }
        awaitRest(loop);
        letPass(30);

        long start = System.nanoTime();
        loop.execute(this::waitAtGate);
        loop.execute(() -> {});
        eventually(() -> assertThat(loop.stats().tasksRun()).isEqualTo(2_001));
        letPass(5);

        assertThat(loop.stats().lagNanos()).isBetween(5 * MILLI, System.nanoTime() - start);
    }

    @ParameterizedTest
    @EnumSource
    void d1_aTimerLagsOnlyOnceItIsDue(Kind kind) throws Exception {
        EventLoop early = start(Kind.OWN);
        block(early, () -> early.setTimeout(ofHours(1), () -> {}));
        EventLoop late = start(kind);
        block(late, () -> late.setTimeout(ofMillis(1), () -> {}));
        letPass(21);

        assertThat(early.stats().lagNanos()).isZero();
        assertThat(late.stats().lagNanos()).isGreaterThan(20 * MILLI);
    }

    @Test
    void d1_waitingForABusyHostIsLagAndNotBusyTime() {
        EventLoop loop = start(Kind.HOSTED);
        host.execute(this::waitAtGate);
        loop.execute(() -> {});
        letPass(20);

        assertThat(loop.stats().lagNanos()).isGreaterThan(20 * MILLI);
        assertThat(loop.stats().busyNanos()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void d1_holdsCountOffloadedWorkUntilItReturns(Kind kind) throws Exception {
        EventLoop loop = start(kind);
        Handle hold = loop.hold();
        Promise<?> work = Promise.startOn(loop, () -> Promise.blocking(this::waitAtGate));
        eventually(() -> assertThat(loop.dump()).contains("waitAtGate"));
        assertThat(loop.stats().holds()).isEqualTo(2);

        work.cancel();
        hold.cancel();
        assertThat(loop.stats().holds()).isEqualTo(1);

        gate.complete(null);
        eventually(() -> assertThat(loop.stats().holds()).isZero());
    }

    private static void awaitRest(EventLoop loop) {
        eventually(() -> {
            long before = loop.stats().busyNanos();
            letPass(1);
            assertThat(loop.stats().busyNanos()).isEqualTo(before);
        });
    }
}
