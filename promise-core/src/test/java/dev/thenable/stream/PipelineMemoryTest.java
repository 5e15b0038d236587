package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.testing.ChildJvm;
import io.vavr.control.Option;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Operators over several streams or promises keep nothing for an item that has passed. */
class PipelineMemoryTest {
    @Test
    @Tag("large")
    void l4_aMillionItemsFitASmallHeap() throws Exception {
        assertFits(1_000_000, Duration.ofSeconds(55));
    }

    @Test
    @Tag("slow")
    @Timeout(value = 10, unit = MINUTES)
    void l4_tenMillionItemsFitASmallHeap() throws Exception {
        assertFits(10_000_000, Duration.ofMinutes(9));
    }

    private static void assertFits(long count, Duration limit) throws Exception {
        List<String> options = List.of("-Xmx32m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError");
        long sum = count * (count - 1) / 2;
        assertThat(ChildJvm.run(LongRun.class, options, limit, Long.toString(count))
                        .lines())
                .contains("flatMap " + sum, "merge " + sum, "mapUnordered " + sum);
    }

    /** Half of the items are ready and half are waited for, and something stays pending from first to last. */
    static final class LongRun {
        public static void main(String[] args) throws Exception {
            long count = Long.parseLong(args[0]);
            Async.run(() -> {
                printSum("flatMap", range(0, count).flatMap(n -> range(n, n + 1)));

                List<AsyncStream<Long>> inputs = new ArrayList<>();
                inputs.add(AsyncQueue.<Long>unbounded().stream());
                for (int i = 0; i < 8; i++) {
                    inputs.add(range(count * i / 8, count * (i + 1) / 8));
                }
                printSum("merge", AsyncStream.merge(inputs).take(count));

                Promise<Long> never = Promise.<Long>resolver().promise();
                printSum(
                        "mapUnordered",
                        range(-1, count)
                                .mapUnordered(16, n -> n < 0 ? never : readyIf(n % 4 < 2, n))
                                .take(count));
            });
        }

        private static void printSum(String name, AsyncStream<Long> numbers) throws Exception {
            System.out.println(name + " " + await(numbers.fold(0L, Long::sum)));
        }

        private static AsyncStream<Long> range(long from, long until) {
            long[] next = {from};
            return AsyncStream.pull(
                    () -> {
                        long n = next[0]++;
                        return readyIf(n % 2 == 0, Option.when(n < until, n));
                    },
                    () -> readyIf(from % 3 == 0, true));
        }

        private static <T> Promise<T> readyIf(boolean ready, T value) {
            return ready ? Promise.resolve(value) : Promise.resolve().map(nothing -> value);
        }
    }
}
