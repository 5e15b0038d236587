package dev.thenable.bench;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;

import com.google.common.util.concurrent.Futures;
import dev.thenable.bench.Loops.ActivejLoop;
import dev.thenable.bench.Loops.OneThread;
import dev.thenable.bench.Loops.ThenableLoop;
import dev.thenable.bench.Loops.VertxLoop;
import org.openjdk.jmh.annotations.Benchmark;

/** A step whose handler returns a value. */
public class MapStep extends Chain {
    @Benchmark
    public void thenable(ThenableLoop side) throws Exception {
        thenableChains(side, tail -> tail.map(Numbers::next));
    }

    @Benchmark
    public void completableFuture(OneThread side) throws Exception {
        completableFutureChains(side, tail -> tail.thenApply(Numbers::next));
    }

    @Benchmark
    public void completableFutureOnExecutor(OneThread side) throws Exception {
        completableFutureChains(side, tail -> tail.thenApplyAsync(Numbers::next, side.executor));
    }

    @Benchmark
    public void guava(OneThread side) throws Exception {
        guavaChains(side, tail -> Futures.transform(tail, Numbers::next, directExecutor()));
    }

    @Benchmark
    public void vavr(OneThread side) throws Exception {
        vavrChains(side, tail -> tail.map(Numbers::next));
    }

    @Benchmark
    public void vertx(VertxLoop side) throws Exception {
        vertxChains(side, tail -> tail.map(Numbers::next));
    }

    @Benchmark
    public void activej(ActivejLoop side) throws Exception {
        activejChains(side, tail -> tail.map(Numbers::next));
    }
}
