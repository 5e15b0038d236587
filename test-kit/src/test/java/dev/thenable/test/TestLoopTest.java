package dev.thenable.test;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.test.PromiseAssertions.assertFulfils;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.UnhandledRejectionException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TestLoopTest {
    @RegisterExtension
    static final ThenableExtension EXTENSION = Extensions.patient();

    private final List<Long> seconds = new ArrayList<>();
    private TestLoop time;

    @BeforeEach
    void runsOnTheLoop(TestLoop time) {
        this.time = time;
        assertThat(EventLoop.current()).isSameAs(time.loop());
    }

    @AfterEach
    void runsOnTheSameLoop(TestLoop same) {
        assertThat(same).isSameAs(time);
        assertThat(EventLoop.current()).isSameAs(time.loop());
    }

    private void noteTime() {
        seconds.add(ofNanos(time.loop().nanoTime()).toSeconds());
    }

    @Test
    void k2_advanceFiresEachTimerAtItsOwnTimeUpToTheEndAndNoFurther() {
        EventLoop loop = time.loop();
        Handle late = loop.setTimeout(ofSeconds(10).plusNanos(1), this::noteTime);
        Handle beat = loop.setInterval(ofSeconds(4), this::noteTime);
        loop.setTimeout(ofSeconds(3), () -> loop.setTimeout(ofSeconds(7), () -> loop.execute(this::noteTime)));

        time.advance(ofSeconds(10));

        assertThat(seconds).containsExactly(4L, 8L, 10L);
        assertThat(loop.nanoTime()).isEqualTo(ofSeconds(10).toNanos());
        assertThat(late.cancel()).isTrue();
        beat.cancel();
    }

    @Test
    void k2_advanceLetsOffloadedWorkEndBeforeEachStep() {
        Promise<?> job = async(() -> {
            for (int round = 0; round < 3; round++) {
                await(Promise.blocking(() -> 1).timeout(ofNanos(1)));
                await(Promise.sleep(ofMinutes(1)));
                await(Promise.compute(() -> 1).timeout(ofNanos(1)));
                noteTime();
            }
        });

        time.advance(ofMinutes(3));

        assertThat(seconds).containsExactly(60L, 120L, 180L);
        assertFulfils(job);
    }

    @Test
    void k2_timeStandsStillWhileTheTestWaitsForAChannel() throws Exception {
        Pipe pipe = Pipe.open();
        try (var source = pipe.source();
                var sink = pipe.sink()) {
            source.configureBlocking(false);
            Promise<String> ready = Promise.<String>create(
                            reply -> time.loop().whenReady(source, SelectionKey.OP_READ, () -> reply.resolve("ready")))
                    .timeout(ofNanos(1));
            time.runUntilIdle();
            assertThat(ready.state()).isEqualTo(Promise.State.PENDING);

            sink.write(ByteBuffer.allocate(1));

            assertThat(await(ready)).isEqualTo("ready");
            assertThat(time.loop().nanoTime()).isZero();
        }
    }

    @Test
    void aTimerThatIsDueNeedsNoAdvance() {
        assertFulfils(Promise.sleep(ZERO));
    }

    @Test
    void theLongestAdvanceDoesNotOverflow() {
        Promise<?> nap = Promise.sleep(ofMinutes(1));
        time.advance(ofSeconds(Long.MAX_VALUE));
        time.advance(ofSeconds(Long.MAX_VALUE));
        assertFulfils(nap);
        assertThat(time.loop().nanoTime()).isPositive();
    }

    @Test
    void anotherThreadMayAdvance() throws Exception {
        Promise<?> nap = Promise.sleep(ofMinutes(1));
        new Thread(() -> time.advance(ofMinutes(1))).start();
        await(nap);
        assertThat(time.loop().nanoTime()).isEqualTo(ofMinutes(1).toNanos());
    }

    @Test
    void aCancelledAdvanceStopsTheClock() {
        Promise<?> driver = async(() -> time.advance(ofMinutes(9)));
        time.loop().setTimeout(ofMinutes(1), driver::cancel);
        assertRejects(CancellationException.class, driver);
        time.advance(ofMinutes(10));
        assertThat(time.loop().nanoTime()).isEqualTo(ofMinutes(11).toNanos());
    }

    @Test
    void misuseIsRefusedAndMovesNoClock() {
        assertThatThrownBy(() -> time.advance(ofSeconds(-1))).hasMessageContaining("can't go back");
        assertThatThrownBy(() -> time.advance(null)).hasMessageContaining("time is null");
        Promise<?> inHandler = Promise.resolve(1).thenAccept(one -> time.advance(ofSeconds(1)));
        assertThat(assertRejects(IllegalStateException.class, inHandler)).hasMessageContaining("advance() was called");
        time.runUntilIdle();
        assertThat(time.loop().nanoTime()).isZero();
    }

    @Test
    void k1_takenReportsDoNotFailTheTestAndStillReachItsHandler() {
        List<Throwable> handled = new ArrayList<>();
        time.loop().setErrorHandler(handled::add);
        var error = new IOException("lost");
        var unused = Promise.reject(error).map(never -> 1);

        List<Throwable> reports = time.takeReports();

        assertThat(reports).singleElement().isInstanceOf(UnhandledRejectionException.class);
        assertThat(reports.get(0)).cause().isSameAs(error);
        assertThat(handled).isEqualTo(reports);
        assertThat(time.takeReports()).isEmpty();
    }

    @Test
    void k1_cancelledWorkIsNoLeftover() throws Exception {
        var begun = new CountDownLatch(1);
        Promise<?> work = async(() -> await(Promise.blockingInterruptibly(() -> {
            begun.countDown();
            new CountDownLatch(1).await();
        })));
        begun.await();
        assertThat(work.cancel()).isTrue();
    }

    @TestFactory
    Stream<DynamicTest> dynamicTestsRunOnTheLoop() {
        return Stream.of(
                dynamicTest("one", () -> assertThat(time.loop().inLoop()).isTrue()));
    }

    @Nested
    class Inner {
        @ParameterizedTest
        @ValueSource(ints = {1, 2})
        void k2_eachInvocationHasAFreshClock(int minutes, TestLoop own) {
            own.advance(ofMinutes(minutes));
            assertThat(time.loop().nanoTime()).isEqualTo(ofMinutes(minutes).toNanos());
        }
    }
}
