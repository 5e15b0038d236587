package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.support.Threads;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.loop.internal.wait.Wait;
import java.util.concurrent.TimeUnit;

/** Says so if the JVM exits while the shared loop, which nobody closes, still has work (L5). */
record WorkAtExit(Registry waits) implements Runnable {
    /** Work that keeps ending, such as the file writes that another hook waits for, is not worth a line yet. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(5);

    void install() {
        try {
            Runtime.getRuntime().addShutdownHook(Threads.service("thenable-exit-check", this));
        } catch (IllegalStateException | SecurityException exitingOrForbidden) {
            // The loop works without it.
        }
    }

    @Override
    public void run() {
        Registry.awaitEnd(waits.snapshot(kind -> kind == Wait.Kind.WORK), PATIENCE_NANOS, LIMIT_NANOS);
        int bodies = waits.size(Wait.Kind.BODY);
        int work = waits.size(Wait.Kind.WORK);
        if (bodies + work > 0) {
            System.err.println("Exiting with unfinished work on Thenable's shared loop (async bodies: " + bodies
                    + ", blocking, compute or file calls: " + work
                    + "). It is lost unless a shutdown hook calls EventLoop.shared().closeGracefully(...), as the"
                    + " Spring Boot starter does.");
        }
    }
}
