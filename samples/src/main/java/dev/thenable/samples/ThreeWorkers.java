package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Three one-second sleeps take one second in all. The workers take turns, so their order is the same on every run. */
@Threadless
final class ThreeWorkers {
    private ThreeWorkers() {}

    static Promise<@Nullable Void> show(PrintWriter out) {
        return async(() -> {
            EventLoop loop = EventLoop.current();
            long start = loop.nanoTime();

            List<String> names = await(Promise.gather(List.of(worker("A", out), worker("B", out), worker("C", out))));

            out.printf("   gathered %s in %.2f s%n", names, (loop.nanoTime() - start) / 1e9);
        });
    }

    /** Like an async function in JavaScript, this runs up to its first await and then returns a promise. */
    private static Promise<String> worker(String name, PrintWriter out) {
        return async(() -> {
            out.println("   " + name + " start");
            await(Promise.sleep(Duration.ofSeconds(1)));
            out.println("   " + name + " end");
            return name;
        });
    }
}
