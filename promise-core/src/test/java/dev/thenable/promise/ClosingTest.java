package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Promise.State.CANCELLED;
import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** On real time, since the virtual clock would run every sleep to its end. */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class ClosingTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<Object> log = new CopyOnWriteArrayList<>();

    private static Promise<Void> longSleep() {
        return Promise.sleep(ofHours(1));
    }

    private Promise<Void> bodyWithSlowCleanup(String name) {
        return async(() -> {
            try {
                await(longSleep());
            } finally {
                await(Promise.sleep(ofMillis(5)));
                log.add(name);
            }
        });
    }

    @Test
    void l1_closeWakesWaitingThreadsAndLetsCleanupAwait() throws Exception {
        List<Promise<Void>> pending = test.call(() -> List.of(
                longSleep(),
                bodyWithSlowCleanup("body"),
                longSleep().timeout(ofHours(1)),
                Async.runScope(scope -> scope.own(bodyWithSlowCleanup("child")))));
        Queue<Throwable> errors = new ConcurrentLinkedQueue<>();
        List<Thread> waiters = pending.stream()
                .map(promise -> new Thread(() -> errors.add(catchThrowable(promise::join))))
                .toList();
        waiters.forEach(Thread::start);
        eventually().until(() -> waiters.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING));
        closeFully(test.loop());
        assertThat(log).containsExactlyInAnyOrder("body", "child");
        for (Thread waiter : waiters) {
            waiter.join();
        }
        assertThat(errors).hasSize(4).allMatch(CancellationException.class::isInstance);
    }

    @Test
    void l1_aScopeWhoseChildWasCutShortDoesNotSucceed() throws Exception {
        Promise<Void> scope = test.call(
                () -> Async.runScope(children -> children.own(longSleep().map(slept -> 1))));
        closeFully(test.loop());
        assertThat(scope.state()).isEqualTo(CANCELLED);
    }

    @Test
    void l1_closeWaitsForARelease() throws Exception {
        test.run(() -> Promise.using(
                Promise.resolve("conn"),
                conn -> longSleep(),
                conn -> Promise.sleep(ofMillis(5)).map(slept -> log.add(conn))));
        closeFully(test.loop());
        assertThat(log).containsExactly("conn");
    }

    @Tag("slow") // cleanup gets five real seconds
    @Test
    void l1_aBodyThatSwallowsItsCancellationIsReportedAndAbandoned() throws Exception {
        test.run(() -> async(() -> {
            while (true) {
                try {
                    await(longSleep());
                } catch (Exception swallowed) {
                    log.add(swallowed);
                }
            }
        }));
        closeFully(test.loop());
        assertThat(test.takeReports())
                .singleElement()
                .satisfies(report -> assertThat(report).hasStackTraceContaining("ClosingTest"));
    }

    @Test
    void l1_l2_cleanupRunsAtTheCloseAndWhatComesLaterMovesToTheSharedLoop() throws Exception {
        Resolver<String> source = Promise.resolver();
        Promise<Boolean> mapped = test.call(() -> {
            source.promise().andFinally(() -> log.add(EventLoop.shared().inLoop()));
            source.promise()
                    .onSettled((value, error) -> log.add(EventLoop.shared().inLoop()));
            Promise.using(
                    source.promise(),
                    conn -> Promise.resolve(log.add("used")),
                    conn -> Promise.resolve(log.add(EventLoop.shared().inLoop())));
            return source.promise().map(log::add);
        });
        closeFully(test.loop());
        source.resolve("value");
        assertThatThrownBy(mapped::join).isInstanceOf(CancellationException.class);
        eventually().untilAsserted(() -> assertThat(log).containsExactly(false, true, true));
    }

    @Test
    void l2_aClosedLoopRefusesNewBodies() throws Exception {
        closeFully(test.loop());
        assertThatThrownBy(async(test.loop(), () -> log.add("ran"))::join)
                .isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void e3_aClosingLoopDoesNotReportARefusalBeforeItsCallerCanHandleIt() throws Exception {
        var gate = new Semaphore(0);
        test.loop().execute(() -> {
            test.loop().close();
            gate.acquireUninterruptibly();
        });
        eventually().until(gate::hasQueuedThreads);
        List<Promise<?>> refused =
                List.of(async(test.loop(), () -> "ran"), Promise.startOn(test.loop(), Promise::resolve));
        gate.release();
        closeFully(test.loop());

        assertThat(test.takeReports()).isEmpty();
        refused.forEach(promise -> assertThatThrownBy(promise::join).isInstanceOf(RejectedExecutionException.class));
    }

    @Test
    void closeGracefullyLetsPendingWorkFinishAndWaitsForNoInterval() throws Exception {
        test.loop().setInterval(ofHours(1), () -> {});
        Promise<String> body = async(test.loop(), () -> {
            await(Promise.sleep(ofMillis(20)));
            return await(Promise.blocking(() -> "done"));
        });
        assertThat(closeFully(test.loop(), ofSeconds(30))).isTrue();
        assertThat(body.resultNow()).isEqualTo("done");
    }

    @Test
    void closeGracefullyCancelsWhatOutlastsTheGraceAndSaysSo() throws Exception {
        Promise<Void> body = test.call(() -> bodyWithSlowCleanup("body"));
        assertThat(closeFully(test.loop(), ofMillis(10))).isFalse();
        assertThat(body.state()).isEqualTo(CANCELLED);
        assertThat(log).containsExactly("body");
    }

    @Test
    void l1_aScopeDoesNotSucceedWhenClosingTakesTheLastConsumerOfItsChild() throws Exception {
        Promise<Void> scope = test.call(() -> {
            Promise<String> child = Promise.create(resolver -> resolver.onCancel(() -> {}));
            async(() -> await(child));
            return Async.runScope(children -> children.own(child));
        });
        closeFully(test.loop());
        assertThat(scope.state()).isEqualTo(CANCELLED);
    }

    @Test
    void l1_cleanupThatIsUnderWayKeepsItsChannelWait() throws Exception {
        EventLoop loop = test.loop();
        Pipe pipe = Pipe.open();
        try (var sink = pipe.sink();
                var source = pipe.source()) {
            source.configureBlocking(false);
            test.run(() -> Promise.resolve().finallyThen(() -> {
                Promise<Integer> reply = Promise.<Boolean>create(
                                ready -> loop.whenReady(source, OP_READ, () -> ready.resolve(true)))
                        .map(ready -> source.read(ByteBuffer.allocate(1)));
                Promise<Integer> request = Promise.sleep(ofMillis(20)).map(slept -> sink.write(ByteBuffer.allocate(1)));
                return Promise.gather(reply, request).tap(bytes -> log.add(bytes._1()));
            }));
            closeFully(loop);
        }
        assertThat(log).containsExactly(1);
    }
}
