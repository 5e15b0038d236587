package dev.thenable.io.internal;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Work;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Opens a file or a process on another thread, and hands it over. */
public final class Resources {
    private Resources() {}

    /**
     * A cancel keeps a queued opening from starting, and has ended when one that had begun has returned.
     *
     * @param close begins to close a resource that nobody receives. It runs on the caller's loop, which so waits for it.
     */
    public static <T> Promise<T> open(Work<T> open, Executor executor, Consumer<T> close) {
        Resolver<T> result = Promise.resolver();
        AtomicReference<T> opened = new AtomicReference<>(); // cancelled work has no value
        Promise<?> opening = Promise.blocking(
                () -> {
                    if (result.promise().state()
                            == Promise.State.PENDING) { // the hook below runs only a little after the cancel
                        opened.set(open.call());
                    }
                },
                executor);
        Promise<?> ended = opening.andFinally(() -> {
                    T resource = opened.get();
                    if (resource != null) {
                        result.handOver(resource, close::accept);
                    }
                })
                .catchAccept(result::reject);
        ended.onSettled(
                (none, loopClosed) -> {
                    if (loopClosed != null) {
                        result.reject(loopClosed); // a closed loop runs no catch step
                    }
                },
                EventLoop.current());
        result.onCancel(opening::cancel);
        return result.promise().finallyThen(() -> ended);
    }
}
