package dev.thenable.fs;

import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Keeps every file thread busy, so that a test can act while its own call is still queued. */
final class BusyFileThreads {
    private final CountDownLatch released = new CountDownLatch(1);

    static BusyFileThreads occupyAll() throws InterruptedException {
        var busy = new BusyFileThreads();
        var started = new CountDownLatch(FileThreads.MAX_THREADS);
        for (int i = 0; i < FileThreads.MAX_THREADS; i++) {
            FileThreads.run(Path.of("busy"), () -> {
                started.countDown();
                busy.released.await();
                return null;
            });
        }
        // A thread that ends for idleness just as a task is queued is replaced only when the next task comes.
        while (!started.await(100, TimeUnit.MILLISECONDS)) {
            FileThreads.POOL.execute(() -> {});
        }
        return busy;
    }

    void release() {
        released.countDown();
    }
}
