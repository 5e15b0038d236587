package dev.thenable.bench;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;

import com.google.common.util.concurrent.Futures;
import dev.thenable.bench.Loops.ActivejLoop;
import dev.thenable.bench.Loops.OneThread;
import dev.thenable.bench.Loops.ThenableLoop;
import dev.thenable.bench.Loops.VertxLoop;
import dev.thenable.promise.Promise;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;

/** A step whose handler returns a promise that is already fulfilled. */
public class ThenStep extends Chain {
    @Benchmark
    public void thenable(ThenableLoop side) throws Exception {
        thenableChains(side, tail -> tail.then(n -> Promise.resolve(Numbers.next(n))));
    }

    @Benchmark
    public void completableFuture(OneThread side) throws Exception {
        completableFutureChains(
                side, tail -> tail.thenCompose(n -> CompletableFuture.completedFuture(Numbers.next(n))));
    }

    @Benchmark
    public void completableFutureOnExecutor(OneThread side) throws Exception {
        completableFutureChains(
                side,
                tail -> tail.thenComposeAsync(n -> CompletableFuture.completedFuture(Numbers.next(n)), side.executor));
    }

    @Benchmark
    @SuppressWarnings("FutureTransformAsync") // Following a future is the work measured.
    public void guava(OneThread side) throws Exception {
        guavaChains(
                side,
                tail -> Futures.transformAsync(tail, n -> Futures.immediateFuture(Numbers.next(n)), directExecutor()));
    }

    @Benchmark
    public void vavr(OneThread side) throws Exception {
        vavrChains(
                side,
                tail -> tail.flatMap(n -> io.vavr.concurrent.Future.successful(directExecutor(), Numbers.next(n))));
    }

    @Benchmark
    public void vertx(VertxLoop side) throws Exception {
        vertxChains(side, tail -> tail.compose(n -> io.vertx.core.Future.succeededFuture(Numbers.next(n))));
    }

    @Benchmark
    public void activej(ActivejLoop side) throws Exception {
        activejChains(side, tail -> tail.then(n -> io.activej.promise.Promise.of(Numbers.next(n))));
    }
}
