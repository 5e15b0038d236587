package dev.thenable.netty;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import java.util.function.Supplier;

/** A body that keeps a thread, for the tests whose own bodies are threadless. */
final class WithThread {
    private WithThread() {}

    static Promise<String> awaitThenFinish(EventLoop loop, Supplier<Promise<String>> steps, Runnable finish) {
        return async(loop, () -> {
            try {
                return await(steps.get());
            } finally {
                finish.run();
            }
        });
    }
}
