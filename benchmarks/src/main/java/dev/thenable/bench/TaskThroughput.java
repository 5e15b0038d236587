package dev.thenable.bench;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** As fast as one thread can send them. An operation is one task, sent and run. */
@OperationsPerInvocation(TaskThroughput.TASKS)
public class TaskThroughput extends ForeignTasks {
    static final int TASKS = 200_000;

    @Override
    void sendTo(Executor loop) throws Exception {
        long[] padded = new long[32]; // the count gets a cache line of its own
        Runnable task = () -> padded[16]++;
        for (int i = 0; i < TASKS; i++) {
            loop.execute(task);
        }
        check(TASKS, CompletableFuture.supplyAsync(() -> padded[16], loop).get(PATIENCE_SECONDS, TimeUnit.SECONDS));
    }
}
