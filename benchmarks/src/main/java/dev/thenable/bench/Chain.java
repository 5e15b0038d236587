package dev.thenable.bench;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.SettableFuture;
import dev.thenable.bench.Loops.ActivejLoop;
import dev.thenable.bench.Loops.OneThread;
import dev.thenable.bench.Loops.ThenableLoop;
import dev.thenable.bench.Loops.VertxLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.activej.promise.SettablePromise;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * Builds a chain on a pending promise, then settles it and waits for the end. An operation is one step, attached and
 * run. Each subclass gives the step, which adds one.
 */
@State(Scope.Thread)
@OperationsPerInvocation(Batch.OPERATIONS)
public abstract class Chain extends Row {
    @Param("100")
    public int steps;

    Chain() {}

    final void thenableChains(ThenableLoop side, UnaryOperator<Promise<Integer>> step) throws Exception {
        Batch.run(side.loop, steps, steps, batch -> {
            Resolver<Integer> head = Promise.resolver();
            extend(head.promise(), step).onSettled(batch::endRound);
            head.resolve(0);
        });
    }

    final void completableFutureChains(OneThread side, UnaryOperator<CompletableFuture<Integer>> step)
            throws Exception {
        Batch.run(side.executor, steps, steps, batch -> {
            CompletableFuture<Integer> head = new CompletableFuture<>();
            var unused = extend(head, step).whenComplete(batch::endRound);
            head.complete(0);
        });
    }

    final void guavaChains(OneThread side, UnaryOperator<ListenableFuture<Integer>> step) throws Exception {
        Batch.run(side.executor, steps, steps, batch -> {
            SettableFuture<Integer> head = SettableFuture.create();
            Futures.addCallback(extend(head, step), batch.guavaCallback(), directExecutor());
            head.set(0);
        });
    }

    final void vavrChains(OneThread side, UnaryOperator<io.vavr.concurrent.Future<Integer>> step) throws Exception {
        Batch.run(side.executor, steps, steps, batch -> {
            io.vavr.concurrent.Promise<Integer> head = io.vavr.concurrent.Promise.make(directExecutor());
            extend(head.future(), step).onComplete(batch::endVavrRound);
            head.success(0);
        });
    }

    final void vertxChains(VertxLoop side, UnaryOperator<io.vertx.core.Future<Integer>> step) throws Exception {
        Batch.run(side.executor, steps, steps, batch -> {
            io.vertx.core.Promise<Integer> head = side.context.promise();
            extend(head.future(), step).onComplete(batch::endRound);
            head.complete(0);
        });
    }

    final void activejChains(ActivejLoop side, UnaryOperator<io.activej.promise.Promise<Integer>> step)
            throws Exception {
        Batch.run(side.loop, steps, steps, batch -> {
            SettablePromise<Integer> head = new SettablePromise<>();
            extend(head, step).subscribe(batch::endRound);
            head.set(0);
        });
    }

    final <P> P extend(P head, UnaryOperator<P> step) {
        P tail = head;
        for (int i = 0; i < steps; i++) {
            tail = step.apply(tail);
        }
        return tail;
    }
}
