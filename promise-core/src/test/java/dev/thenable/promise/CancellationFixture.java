package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import java.util.concurrent.Semaphore;

/** Work that logs how it is stopped. */
@Threadless
abstract class CancellationFixture extends PromiseFixture {
    static Promise<Void> sleep(int millis) {
        return Promise.sleep(ofMillis(millis));
    }

    /** Only cancellation settles it. */
    <T> Promise<T> endless(String name) {
        return Promise.create(resolver -> resolver.onCancel(() -> log.add(name + " stopped")));
    }

    /** Logs the entry after a while. */
    Promise<Void> slowly(String entry) {
        return sleep(10).thenAccept(slept -> log.add(entry));
    }

    /** A body that waits for an hour, and takes 10 ms to clean up. */
    Promise<Void> waitThenRollBack(String name) {
        return async(() -> {
            try {
                await(Promise.sleep(ofHours(1)));
            } finally {
                await(slowly(name + " rolled back"));
            }
        });
    }

    /** The same, as a child of the scope. */
    Promise<Void> waitThenRollBack(TaskScope scope, String name) {
        return scope.fork(() -> {
            try {
                await(Promise.sleep(ofHours(1)));
            } finally {
                await(slowly(name + " rolled back"));
            }
        });
    }

    /** Lets all that is ready run, without moving the clock. */
    static void runQueued() throws Exception {
        await(sleep(0));
    }

    /** Blocking work that notes an interrupt, and returns only when it is let go. */
    static final class Stubborn implements Work<String> {
        final Resolver<Boolean> started = Promise.resolver();
        final Resolver<Boolean> interrupted = Promise.resolver();
        final Semaphore letGo = new Semaphore(0);
        volatile boolean returned;

        @Override
        public String call() {
            started.resolve(true);
            try {
                letGo.acquire();
            } catch (InterruptedException e) {
                interrupted.resolve(Async.isCancelled());
                letGo.acquireUninterruptibly();
            }
            returned = true;
            return "late";
        }
    }
}
