package dev.thenable.promise;

import static dev.thenable.testing.Patience.eventually;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.stream.AsyncQueue;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What lives long must not hold what is finished with (L4). */
class LettingGoTest extends PromiseFixture {
    private final List<WeakReference<?>> garbage = new ArrayList<>();

    private <T> T doomed(T object) {
        garbage.add(new WeakReference<>(object));
        return object;
    }

    /** Runs the code on the loop, and keeps what it returns while the doomed objects must go. */
    private void assertLetGo(Callable<?> code) throws Exception {
        assertLetGoBy(test.call(code));
    }

    private void assertLetGoBy(Object kept) {
        assertThat(garbage).isNotEmpty();
        try {
            eventually().untilAsserted(() -> {
                System.gc();
                assertThat(garbage).allMatch(reference -> reference.refersTo(null));
            });
        } finally {
            Reference.reachabilityFence(kept);
        }
    }

    private static Promise<String> pendingWith(int consumers) {
        Promise<String> pending = Promise.<String>resolver().promise();
        for (int i = 0; i < consumers; i++) {
            pending.map(value -> value);
        }
        return pending;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void c7_aLoserDoesNotHoldTheRace(int otherConsumers) throws Exception {
        assertLetGo(() -> {
            Promise<String> loser = pendingWith(otherConsumers);
            doomed(Promise.race(List.of(loser, Promise.resolve("won"))));
            return loser;
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void l4_aCancelledShieldAndItsSourceDoNotHoldEachOther(int otherConsumers) throws Exception {
        assertLetGo(() -> {
            Promise<String> keptSource = pendingWith(otherConsumers);
            doomed(keptSource.shield()).cancel();
            Promise<String> keptShield = doomed(pendingWith(otherConsumers)).shield();
            keptShield.cancel();
            return List.of(keptSource, keptShield);
        });
    }

    @Test
    void l4_aCancelledStepDoesNotHoldItsHandler() throws Exception {
        assertLetGo(() -> {
            Promise<Boolean> step = pendingWith(0).map(doomed(new Object())::equals);
            step.cancel();
            return step;
        });
    }

    @Test
    void l4_aResolverThatHasSettledDoesNotHoldItsHooks() throws Exception {
        assertLetGo(() -> {
            List<Resolver<Integer>> resolvers = List.of(Promise.resolver(), Promise.resolver(), Promise.resolver());
            resolvers.get(0).resolve(0);
            resolvers.forEach(resolver -> resolver.onCancel(doomed(new Object())::notify));
            resolvers.get(1).resolve(1);
            resolvers.get(2).follow(Promise.resolve(2));
            return resolvers;
        });
    }

    @Test
    void l4_aFullQueueDoesNotHoldTheItemOfACancelledPut() throws Exception {
        assertLetGo(() -> {
            AsyncQueue<Object> queue = AsyncQueue.bounded(1);
            queue.put("fills it");
            queue.put(doomed(new Object())).cancel();
            return queue;
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void l4_aLoopDoesNotHoldACancelledTimerOrChannelWait(boolean cancelledOnTheLoop) throws Exception {
        EventLoop loop = test.loop();
        Handle clockStopped = loop.hold();
        Pipe pipe = Pipe.open();
        try (var unused = pipe.sink();
                var channel = pipe.source().configureBlocking(false)) {
            List<Handle> handles = new ArrayList<>();
            test.run(() -> {
                handles.add(doomed(loop.setTimeout(ofHours(1), () -> {})));
                handles.add(doomed(loop.whenReady(channel, OP_READ, () -> {})));
            });
            if (cancelledOnTheLoop) {
                test.run(() -> handles.forEach(Handle::cancel));
            } else {
                handles.forEach(Handle::cancel);
            }
            handles.clear();
            assertLetGoBy(loop);
        } finally {
            clockStopped.cancel();
        }
    }

    @Test
    void c2_aShieldThatNobodyWaitsOnOrHoldsIsLetGoAndOneThatIsHeldCatchesUp() throws Exception {
        Resolver<String> signal = Promise.resolver();
        signal.onCancel(() -> log.add("cancelled"));
        Promise<String> held = test.call(() -> signal.promise().shield());
        assertLetGo(() -> {
            doomed(signal.promise().shield());
            Promise.select(Promise.resolve("item"), doomed(signal.promise().shield()));
            Promise.race(Promise.resolve("item"), doomed(held.shield()));
            doomed(signal.promise().shield()).map(String::trim).cancel();
            return signal;
        });
        assertThat(signal.resolve("stop")).isTrue();
        assertThat(held.join()).isEqualTo("stop");
        assertThat(log).isEmpty();
    }

    @Test
    void c2_aSlowFutureDoesNotHoldTheShieldedCallersThatHaveLeft() throws Exception {
        var slow = new CompletableFuture<String>();
        assertLetGo(() -> {
            doomed(Promise.from(slow)).shield().map(String::trim).cancel();
            return List.of(slow);
        });
        assertThat(slow).isNotDone();
    }

    @Test
    void c4_cleanupsThatEachStartTheNextDoNotHoldTheEarlierOnes() throws Exception {
        Resolver<Object> last = Promise.resolver();
        test.run(() -> cleanUpInTurn(5, last));
        assertLetGoBy(last.promise().join());
    }

    private void cleanUpInTurn(int left, Resolver<Object> last) {
        after(2, left).finallyThen(() -> {
            if (left == 0) {
                last.resolve(Context.owner());
                return Promise.resolve();
            }
            if (left > 2) {
                doomed(Context.owner());
            }
            cleanUpInTurn(left - 1, last);
            return after(3, left);
        });
    }
}
