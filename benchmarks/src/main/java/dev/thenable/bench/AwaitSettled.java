package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** An await of a promise that has settled, with nothing else queued. The peer is Node. */
@OperationsPerInvocation(Batch.OPERATIONS)
public class AwaitSettled extends Row {
    @Benchmark
    public void thenable(Loops.ThenableLoop side) {
        Promise<Integer> one = Promise.resolve(1);
        Promise<Long> sum = async(side.loop, () -> {
            long soFar = 0;
            for (int i = 0; i < Batch.OPERATIONS; i++) {
                soFar += await(one);
            }
            return soFar;
        });
        check(Batch.OPERATIONS, sum.join());
    }
}
