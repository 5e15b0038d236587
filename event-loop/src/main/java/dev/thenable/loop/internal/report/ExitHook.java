package dev.thenable.loop.internal.report;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.support.Threads;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes the reports that are still waiting when the JVM exits (E3). The hook is registered only while there are any,
 * since it keeps the library's class loader alive. Any thread.
 */
final class ExitHook {
    /** An error handler may never return, as when it calls {@code System.exit} itself. */
    private static final long PATIENCE_MILLIS = 2_000;

    // Guarded by the class.
    private static final Set<Runnable> actions = new LinkedHashSet<>();
    private static @Nullable Thread hook;

    private ExitHook() {}

    /** Loads this class, which may be impossible by the time of a report. */
    static void prepare() {}

    static synchronized void add(Runnable action) {
        actions.add(action);
        if (hook == null) {
            hook = Threads.service("thenable-exit", ExitHook::runActions);
            try {
                Runtime.getRuntime().addShutdownHook(hook);
            } catch (IllegalStateException | SecurityException exitingOrForbidden) {
                // The report is still made when its second is over, or its loop closes.
            }
        }
    }

    static synchronized void remove(Runnable action) {
        if (actions.remove(action) && actions.isEmpty()) {
            unregister(present(hook));
            hook = null;
        }
    }

    /** The JDK tells this only by refusing to change its hooks. */
    static boolean isJvmExiting() {
        return !unregister(new Thread("thenable-probe"));
    }

    private static boolean unregister(Thread thread) {
        try {
            Runtime.getRuntime().removeShutdownHook(thread);
            return true;
        } catch (IllegalStateException exiting) {
            return false;
        } catch (SecurityException forbidden) {
            return true;
        }
    }

    private static synchronized List<Runnable> snapshot() {
        return List.copyOf(actions);
    }

    private static void runActions() {
        Thread reporter =
                Threads.helper("thenable-exit-reports", () -> snapshot().forEach(Runnable::run));
        reporter.start();
        try {
            reporter.join(PATIENCE_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
