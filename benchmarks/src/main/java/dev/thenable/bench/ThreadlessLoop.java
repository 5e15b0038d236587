package dev.thenable.bench;

import static dev.thenable.promise.Async.async;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;

/** A loop that refuses to be measured if the build left the bodies on threads, which would otherwise only warn (W7). */
@Threadless
public class ThreadlessLoop extends Loops.ThenableLoop {
    public ThreadlessLoop() {
        Promise<Boolean> onLoopThread = Promise.startOn(loop, () -> {
            Thread own = Thread.currentThread();
            return async(() -> Thread.currentThread().equals(own));
        });
        if (!onLoopThread.join()) {
            loop.close();
            throw new IllegalStateException(
                    "The bodies have threads. Build with await-compiler on the processor path.");
        }
    }
}
