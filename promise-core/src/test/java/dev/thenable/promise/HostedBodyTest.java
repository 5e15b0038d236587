package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Bodies with threads, and promises, where they meet a host (H4, H5). */
class HostedBodyTest {
    private static final ExecutorService HOST = Executors.newSingleThreadExecutor();

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @AfterAll
    static void shutDownHost() {
        HOST.shutdown();
    }

    private EventLoop loopOn(Executor host) {
        return test.newLoop(EventLoop.builder().host(host));
    }

    @Test
    void h4_aBodyCanCloseItsOwnLoopAndAnotherOfItsHost() {
        EventLoop loop = loopOn(HOST);
        EventLoop other = loopOn(HOST);

        boolean waited = async(loop, () -> other.closeGracefully(ofHours(1)) || loop.closeGracefully(ofHours(1)))
                .join();

        assertThat(waited).isFalse();
        assertThat(closeFully(loop, ofHours(1))).isTrue();
        assertThat(closeFully(other, ofHours(1))).isTrue();
    }

    @Test
    void h4_aBodyDoesNotWaitForALoopWhoseHostIsWaitingForTheBody() {
        EventLoop sibling = loopOn(Executors.unconfigurableExecutorService(HOST)); // only its thread is the same
        Promise.startOn(sibling, Promise::resolve).join();

        assertClosesWithoutWaiting(loopOn(HOST), sibling);
        assertClosesWithoutWaiting(test.loop(), loopOn(test.loop()));
    }

    private static void assertClosesWithoutWaiting(EventLoop caller, EventLoop closed) {
        var closer = new CompletableFuture<Thread>();
        var returned = new AtomicBoolean();
        Promise<?> body = async(caller, () -> {
            closer.complete(Thread.currentThread());
            closed.close();
            returned.set(true);
        });

        eventually().until(() -> returned.get() || closer.join().getState() == Thread.State.TIMED_WAITING);
        assertThat(returned).isTrue();
        body.join();
        closeFully(closed);
    }

    @Test
    void h4_aBodyCanCloseTheLoopThatHostsItsOwn() {
        EventLoop outer = test.loop();

        boolean waited =
                async(loopOn(outer), () -> outer.closeGracefully(ofHours(1))).join();

        assertThat(waited).isFalse();
        assertThat(outer.closeGracefully(ofHours(1))).isTrue();
    }

    @Test
    void h5_aBodyWhoseHostIsGoneIsCancelledAndFinishesItsCleanup() throws Exception {
        ExecutorService host = Executors.newSingleThreadExecutor();
        EventLoop loop = loopOn(host);
        var suspended = new CompletableFuture<Void>();
        var cleanedUp = new CompletableFuture<Boolean>();
        Promise<Void> body = async(loop, () -> {
            try {
                loop.queueMicrotask(() -> suspended.complete(null));
                await(Promise.sleep(ofHours(1)));
            } finally {
                await(Promise.sleep(ofMillis(1)));
                cleanedUp.complete(loop.inLoop());
            }
        });
        suspended.get(20, SECONDS);
        host.shutdown();

        closeFully(loop);

        assertThat(cleanedUp).isCompletedWithValue(true);
        assertThat(body.state()).isEqualTo(Promise.State.CANCELLED);
    }

    @Test
    void h5_settlingRunsNoHandlerInTheCallerEvenIfTheHostWould() throws Exception {
        EventLoop loop = loopOn(Runnable::run);
        Resolver<String> resolver = Promise.resolver();
        var ranOn = new CompletableFuture<Thread>();
        loop.execute(() -> resolver.promise().onSettled((value, error) -> ranOn.complete(Thread.currentThread())));

        resolver.resolve("value");

        assertThat(ranOn.get(20, SECONDS)).isNotSameAs(Thread.currentThread());
    }
}
