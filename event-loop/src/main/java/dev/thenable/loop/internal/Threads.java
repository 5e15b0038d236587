package dev.thenable.loop.internal;

import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Makes the library's threads. None inherits thread-locals from whoever happened to cause it. */
public final class Threads {
    private static final @Nullable ThreadFactory VIRTUAL = Runtime.version().feature() >= 21 ? virtualFactory() : null;

    private Threads() {}

    /** A thread for a process-wide service, which must not pin its first user's class loader. */
    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(null, task, name, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(Threads.class.getClassLoader());
        return thread;
    }

    static boolean bodiesAreVirtual() {
        return VIRTUAL != null;
    }

    static Thread forBody(String name, Runnable task) {
        if (VIRTUAL == null) {
            return daemon(name, task);
        }
        Thread thread = Fields.present(VIRTUAL.newThread(task));
        thread.setName(name);
        return thread;
    }

    /** Waits through interrupts, and keeps the flag. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** By reflection, because the bytecode is Java 17's. */
    private static ThreadFactory virtualFactory() {
        try {
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
            return (ThreadFactory) type.getMethod("factory").invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Java " + Runtime.version() + " has no Thread.ofVirtual()", e);
        }
    }
}
