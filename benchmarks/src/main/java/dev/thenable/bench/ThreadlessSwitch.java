package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import java.util.concurrent.CompletableFuture;
import kotlinx.coroutines.CompletableDeferred;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The work of {@link AwaitSwitch}, with bodies that have no thread. */
@Threadless
@OperationsPerInvocation(ThreadlessSwitch.SWITCHES)
public class ThreadlessSwitch extends Row {
    /** Several milliseconds of work for the fastest side. */
    static final int SWITCHES = 200_000;

    @Benchmark
    public void thenable(ThenableRing ring) throws Exception {
        ring.run();
    }

    @Benchmark
    public void kotlin(KotlinRing ring) throws Exception {
        ring.run();
    }

    /** Threadless bodies on one loop. */
    public static class ThenableRing extends Ring<Resolver<Integer>> {
        private final ThreadlessLoop side = new ThreadlessLoop();

        public ThenableRing() {
            super(SWITCHES);
        }

        @Override
        CompletableFuture<?> occupy(Seat seat) {
            return async(side.loop, () -> {
                        int count;
                        do {
                            count = await(seat.mailbox().promise());
                        } while (seat.take(count));
                    })
                    .toCompletableFuture();
        }

        @Override
        void handOver(Runnable task) {
            side.loop.execute(task);
        }

        @Override
        Resolver<Integer> newMailbox() {
            return Promise.resolver();
        }

        @Override
        void send(Resolver<Integer> mailbox, Integer count) {
            mailbox.resolve(count);
        }

        @Override
        void closeSide() {
            side.close();
        }
    }

    /** Coroutines on one loop. */
    public static class KotlinRing extends Ring<CompletableDeferred<Integer>> {
        private final Coroutines side = new Coroutines();

        public KotlinRing() {
            super(SWITCHES);
        }

        @Override
        CompletableFuture<?> occupy(Seat seat) {
            return side.relay(seat::mailbox, seat::take);
        }

        @Override
        void handOver(Runnable task) {
            side.execute(task);
        }

        @Override
        CompletableDeferred<Integer> newMailbox() {
            return side.newDeferred();
        }

        @Override
        void send(CompletableDeferred<Integer> mailbox, Integer count) {
            mailbox.complete(count);
        }

        @Override
        void closeSide() {
            side.close();
        }
    }
}
