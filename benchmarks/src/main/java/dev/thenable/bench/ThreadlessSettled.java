package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The work of {@link AwaitSettled}, in a body that has no thread. The peer is Node. */
@Threadless
@OperationsPerInvocation(Batch.OPERATIONS)
public class ThreadlessSettled extends Row {
    @Benchmark
    public void thenable(ThreadlessLoop side) {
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
