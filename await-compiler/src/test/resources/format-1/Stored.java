import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Async.runScope;
import static dev.thenable.promise.Async.scope;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;

@Threadless
public class Stored {
    private final List<String> log = new ArrayList<>();
    private final Thread loopThread = Thread.currentThread();

    private record Pair(String left, long right) {}

    public static Promise<List<String>> main() {
        return new Stored().all();
    }

    private Promise<List<String>> all() {
        return async(() -> {
            await(variables());
            await(errors());
            await(generator());
            await(scopes());
            await(cancellation());
            return log;
        });
    }

    private Promise<Void> variables() {
        return async(() -> {
            int i = -1;
            long l = Long.MIN_VALUE;
            float f = 1.5f;
            double d = -0.25;
            String a = "a", b = "b", c = "c", none = null;
            int[] array = {7};
            Pair pair = new Pair(a + await(later("x")), later(2L).join());
            log.add(await(Promise.resolve("variables")) + " " + List.of(i, l, f, d, a, b, c, array[0], pair) + " " + none);
        });
    }

    private Promise<Void> errors() {
        return async(() -> {
            Promise<Object> failing = later(0).then(unused -> Promise.reject(new IOException("lost")));
            try {
                await(failing);
            } catch (IOException error) {
                log.add("await " + error.getMessage());
            }
            try {
                failing.join();
            } catch (RuntimeException error) {
                log.add("join " + error.getCause().getMessage());
            }
        });
    }

    private Promise<Void> generator() {
        return async(() -> {
            AsyncStream<Integer> numbers = AsyncStream.generate(out -> {
                for (int i = 1; i <= 2; i++) {
                    out.emit(await(later(i)));
                }
            });
            for (int number : numbers.awaitEach()) {
                log.add("item " + number);
            }
        });
    }

    private Promise<Void> scopes() {
        return runScope(outer -> {
            String text = await(scope(inner -> await(later("scope ")) + await(inner.fork(() -> await(later("fork"))))));
            outer.fork(() -> {
                log.add(await(later(text)));
            });
        });
    }

    private Promise<Void> cancellation() {
        return async(() -> {
            Promise<Void> sleeper = async(() -> {
                try {
                    await(Promise.sleep(Duration.ofDays(1)));
                } catch (CancellationException cancelled) {
                    log.add("cancelled");
                }
            });
            log.add("dumped " + EventLoop.current().dump().contains("(Stored.java:93)"));
            sleeper.cancel();
            await(later(0));
        });
    }

    private <T> Promise<T> later(T value) {
        if (Thread.currentThread() != loopThread) {
            log.add("on a thread");
        }
        return Promise.sleep(Duration.ofMillis(1)).map(unused -> value);
    }
}
