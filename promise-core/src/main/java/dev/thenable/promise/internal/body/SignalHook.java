package dev.thenable.promise.internal.body;

import dev.thenable.loop.internal.body.LiveBody;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Threads;
import dev.thenable.promise.Promise;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The shutdown hook of {@code runMain} (A6): on a signal it cancels the main body, and holds the JVM until the body's
 * loop has closed. Any thread.
 */
public final class SignalHook implements AutoCloseable {
    /** The 5 s that a closing loop gives to cleanup, and one more. Code that never lets go of the loop needs a limit. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(6);

    private static final long EXIT_CHECK_MILLIS = 100;

    private final Thread thread = Threads.service(HookThread::new);
    private final CountDownLatch loopClosed = new CountDownLatch(1);

    // Guarded by this.
    private @Nullable Loop loop;
    private @Nullable Promise<?> main;
    private boolean cancelledMain;

    private SignalHook() {}

    public static SignalHook install() {
        SignalHook hook = new SignalHook();
        try {
            Runtime.getRuntime().addShutdownHook(hook.thread);
        } catch (IllegalStateException exitingAlready) {
            // The caller may be another hook, whose work must be done. No later signal would run this one.
        }
        return hook;
    }

    /** Starts the body, unless a signal has come first. One that comes meanwhile waits, so it cannot miss the body. */
    public synchronized <T extends @Nullable Object> Promise<T> watch(Loop loop, Supplier<Promise<T>> start) {
        if (cancelledMain) {
            throw new CancellationException("A signal came before main had begun.");
        }
        Promise<T> started = start.get();
        this.loop = loop;
        this.main = started;
        return started;
    }

    /** Call it once the loop has closed. */
    @Override
    public void close() {
        loopClosed.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(thread);
        } catch (IllegalStateException exiting) {
            // The hook is running, and now returns.
        }
    }

    /**
     * If a signal has cancelled the body, waits for the JVM to halt, as {@code System.exit} does. The cancellation would
     * otherwise race the halt to print its stack trace. A body is not kept, since its own loop may have to close.
     */
    public void awaitHaltIfSignalled() throws InterruptedException {
        if (hasCancelledMain() && Loop.here() == null) {
            new CountDownLatch(1).await();
        }
    }

    private synchronized boolean hasCancelledMain() {
        return cancelledMain;
    }

    private synchronized void cancelMain() {
        cancelledMain = main == null || main.cancel();
    }

    private void awaitCleanup() throws InterruptedException {
        long deadline = Clock.REAL.after(PATIENCE_NANOS);
        while (!loopClosed.await(EXIT_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
            if (Clock.REAL.until(deadline) <= 0) {
                System.err.println(
                        "Exiting, though main has not finished its cleanup 6 s after the signal. Code that"
                                + " blocks or computes on its loop cannot be cancelled: move it to Promise.blocking or compute.");
                return;
            }
            if (isAnyThreadInExit()) {
                return; // it is blocked there until the hooks have returned, perhaps in the middle of the cleanup
            }
        }
    }

    /** The JDK lists no virtual threads, so a body's is asked for by itself. */
    private boolean isAnyThreadInExit() {
        return Thread.getAllStackTraces().values().stream().anyMatch(SignalHook::isInExit)
                || bodies().stream().anyMatch(body -> body.isRunning() && isInExit(body.stack()));
    }

    private synchronized List<LiveBody> bodies() {
        return loop == null
                ? List.of()
                : loop.waits().snapshot(kind -> true).stream()
                        .filter(LiveBody.class::isInstance)
                        .map(LiveBody.class::cast)
                        .toList();
    }

    private static boolean isInExit(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .anyMatch(frame -> frame.getClassName().equals(Runtime.class.getName())
                        && frame.getMethodName().equals("exit"));
    }

    private final class HookThread extends Thread {
        HookThread(ThreadGroup group) {
            super(group, null, "thenable-signal", 0, false);
        }

        /**
         * No API tells a hook why the JVM exits. But the thread that makes it exit is the one that starts the hooks, and
         * that of a signal does not come through {@code Runtime.exit}.
         */
        @Override
        public synchronized void start() {
            if (!isInExit(new Throwable().getStackTrace())) {
                super.start();
            }
        }

        @Override
        public void run() {
            cancelMain();
            try {
                awaitCleanup();
            } catch (InterruptedException e) {
                interrupt();
            }
        }
    }
}
