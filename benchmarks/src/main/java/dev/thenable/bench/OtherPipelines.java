package dev.thenable.bench;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncStream;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.openjdk.jmh.annotations.Setup;
import reactor.core.publisher.Flux;

/**
 * Sides that have first run four other pipelines, as any real program has. Otherwise each call inside a library would
 * have one target, and the JIT would fuse the one pipeline that is measured.
 */
@Threadless
public final class OtherPipelines {
    private static final int ROUNDS = 200;
    private static final List<Integer> ITEMS = StreamRow.numbers(1_000);

    private OtherPipelines() {}

    /** Thenable's loop. */
    public static class ThenableSide extends ThreadlessLoop {
        @Setup
        public void runOthers() {
            for (int round = 0; round < ROUNDS; round++) {
                var unused =
                        Promise.startOn(loop, () -> Promise.gather(others())).join();
            }
        }

        private static List<Promise<?>> others() {
            return List.of(
                    AsyncStream.from(new ArrayDeque<>(ITEMS))
                            .filter(n -> n > 5)
                            .map(n -> "#" + n)
                            .map(String::length)
                            .fold(0, Integer::sum),
                    AsyncStream.from(new LinkedHashSet<>(ITEMS))
                            .drop(3)
                            .map(n -> n * 2L)
                            .filter(n -> n % 3 == 0)
                            .take(200)
                            .toList(),
                    AsyncStream.from(ITEMS)
                            .flatMap(n -> AsyncStream.from(List.of(n, n)).map(m -> m + 1))
                            .filter(n -> n != 7)
                            .fold(0, Math::max),
                    counter().map(n -> n / 2.0).takeWhile(n -> n < 400).fold(0.0, Double::sum));
        }

        private static AsyncStream<Integer> counter() {
            return AsyncStream.generate(out -> {
                for (Integer item : ITEMS) {
                    out.emit(item);
                }
            });
        }
    }

    /** Kotlin's event loop. */
    public static class KotlinSide extends Loops.KotlinLoop {
        @Setup
        public void runOthers() {
            for (int round = 0; round < ROUNDS; round++) {
                var unused = new Flows(coroutines).others(ITEMS).join();
            }
        }
    }

    /** Reactor's thread. */
    public static class ReactorSide extends Loops.OneThread {
        @Setup
        public void runOthers() throws ExecutionException, InterruptedException {
            for (int round = 0; round < ROUNDS; round++) {
                var unused = executor.submit(ReactorSide::others).get();
            }
        }

        private static void others() {
            Flux.fromIterable(new ArrayDeque<>(ITEMS))
                    .filter(n -> n > 5)
                    .map(n -> "#" + n)
                    .map(String::length)
                    .reduce(0, Integer::sum)
                    .block();
            Flux.fromIterable(new LinkedHashSet<>(ITEMS))
                    .skip(3)
                    .map(n -> n * 2L)
                    .filter(n -> n % 3 == 0)
                    .take(200)
                    .collectList()
                    .block();
            Flux.fromIterable(ITEMS)
                    .concatMap(n -> Flux.fromIterable(List.of(n, n)).map(m -> m + 1))
                    .filter(n -> n != 7)
                    .reduce(0, Math::max)
                    .block();
            Flux.<Integer, Integer>generate(() -> 0, (n, out) -> {
                        out.next(n);
                        return n + 1;
                    })
                    .map(n -> n / 2.0)
                    .takeWhile(n -> n < 400)
                    .reduce(0.0, Double::sum)
                    .block();
        }
    }
}
