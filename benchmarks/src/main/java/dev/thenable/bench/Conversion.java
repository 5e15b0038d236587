package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * A method that makes two calls in a row and returns a CompletableFuture, before and after its inside is converted. One
 * I/O thread answers the calls, and the caller is on no loop. An operation is one call of the method.
 */
@Threadless
@State(Scope.Thread)
@OperationsPerInvocation(Conversion.CALLS)
public class Conversion extends Row {
    static final int CALLS = 2_000;

    @Param({"1", "200"})
    public int inFlight;

    @Benchmark
    public void completableFuture(Loops.OneThread io) throws Exception {
        callMany(id -> ask(io.executor, id).thenCompose(first -> ask(io.executor, first)));
    }

    @Benchmark
    public void thenable(Loops.OneThread io) throws Exception {
        callMany(id -> Promise.from(ask(io.executor, id))
                .then(first -> Promise.from(ask(io.executor, first)))
                .toCompletableFuture());
    }

    @Benchmark
    public void threadless(Loops.OneThread io, ThreadlessLoop checked) throws Exception {
        callMany(id -> askTwice(io.executor, id).toCompletableFuture());
    }

    private static Promise<Integer> askTwice(Executor io, Integer id) {
        return async(() -> {
            Integer first = await(ask(io, id));
            return await(ask(io, first));
        });
    }

    private static CompletableFuture<Integer> ask(Executor io, Integer id) {
        return CompletableFuture.supplyAsync(() -> Numbers.next(id), io);
    }

    private void callMany(Function<Integer, CompletableFuture<Integer>> method) throws InterruptedException {
        Semaphore room = new Semaphore(inFlight);
        AtomicLong sum = new AtomicLong();
        for (int id = 0; id < CALLS; id++) {
            take(room, 1);
            var unused = method.apply(Numbers.of(id)).thenAccept(answer -> {
                sum.addAndGet(answer);
                room.release();
            });
        }
        take(room, inFlight);
        check(CALLS * (CALLS + 3L) / 2, sum.get());
    }

    private static void take(Semaphore room, int places) throws InterruptedException {
        if (!room.tryAcquire(places, PATIENCE_SECONDS, TimeUnit.SECONDS)) {
            throw new AssertionError("A call got no answer");
        }
    }
}
