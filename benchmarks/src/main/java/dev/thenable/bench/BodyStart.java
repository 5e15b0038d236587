package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vertx.core.internal.ContextInternal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * A body starts others, which each await one shared, pending promise, and then settles it. An operation is one body:
 * started, suspended, resumed and finished. The peer needs Java 21.
 */
@State(Scope.Thread)
@OperationsPerInvocation(BodyStart.BODIES)
public class BodyStart extends Row {
    static final int BODIES = 10_000;

    @Param("100")
    public int atOnce;

    @Benchmark
    public void thenable(Loops.ThenableLoop side) {
        Promise<Long> total = async(side.loop, () -> {
            long[] sum = {0};
            for (int round = 0; round < BODIES / atOnce; round++) {
                Resolver<Integer> gate = Promise.resolver();
                Promise<?> last = gate.promise();
                for (int i = 0; i < atOnce; i++) {
                    last = async(() -> {
                        int one = await(gate.promise());
                        sum[0] += one;
                    });
                }
                gate.resolve(1);
                await(last);
            }
            return sum[0];
        });
        check(BODIES, total.join());
    }

    @Benchmark
    public void vertx(VirtualContext side) throws Exception {
        var total = new CompletableFuture<Long>();
        side.bodies.runOnContext(start -> {
            long[] sum = {0};
            for (int round = 0; round < BODIES / atOnce; round++) {
                io.vertx.core.Promise<Integer> gate = io.vertx.core.Promise.promise();
                io.vertx.core.Promise<Long> allDone = io.vertx.core.Promise.promise();
                long goal = sum[0] + atOnce;
                for (int i = 0; i < atOnce; i++) {
                    side.bodies.runOnContext(body -> {
                        int one = gate.future().await();
                        sum[0] += one;
                        if (sum[0] == goal) {
                            allDone.complete(goal);
                        }
                    });
                }
                side.bodies.runOnContext(afterThem -> gate.complete(1));
                allDone.future().await();
            }
            total.complete(sum[0]);
        });
        check(BODIES, total.get(PATIENCE_SECONDS, TimeUnit.SECONDS));
    }

    /** A context whose tasks may await. */
    public static class VirtualContext extends Loops.VertxLoop {
        final ContextInternal bodies = vertx.createVirtualThreadContext();
    }
}
