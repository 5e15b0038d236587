package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The work of {@link BodyStart}, with bodies that have no thread. */
@Threadless
@OperationsPerInvocation(ThreadlessStart.BODIES)
public class ThreadlessStart extends Row {
    static final int BODIES = 100_000;
    private static final int AT_ONCE = 100;

    @Benchmark
    public void thenable(ThreadlessLoop side) {
        Promise<Long> total = async(side.loop, () -> {
            long[] sum = {0};
            for (int round = 0; round < BODIES / AT_ONCE; round++) {
                Resolver<Integer> gate = Promise.resolver();
                Promise<?> last = gate.promise();
                for (int i = 0; i < AT_ONCE; i++) {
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
    public void kotlin(Loops.KotlinLoop side) throws Exception {
        check(BODIES, side.coroutines.startInRounds(BODIES / AT_ONCE, AT_ONCE).get(PATIENCE_SECONDS, TimeUnit.SECONDS));
    }
}
