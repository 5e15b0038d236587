package dev.thenable.fs;

import dev.thenable.promise.Promise;
import io.vavr.CheckedRunnable;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** Runs work on a file thread whose promise was cancelled just after it began. */
final class CancelledWork {
    private CancelledWork() {}

    /** Returns once the work has. */
    static void run(CheckedRunnable work) throws InterruptedException {
        var begun = new CountDownLatch(1);
        var cancelled = new CountDownLatch(1);
        var ended = new CountDownLatch(1);
        Promise<?> promise = FileThreads.run(Path.of("cancelled"), FileThreads.withoutValue(() -> {
                    begun.countDown();
                    cancelled.await();
                    work.run();
                }))
                .andFinally(ended::countDown);
        begun.await();
        promise.cancel();
        cancelled.countDown();
        ended.await();
    }
}
