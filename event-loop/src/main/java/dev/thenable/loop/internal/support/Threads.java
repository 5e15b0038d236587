package dev.thenable.loop.internal.support;

import static dev.thenable.loop.internal.support.Fields.present;

import java.security.PrivilegedAction;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the library's threads. None inherits thread-locals from whoever happened to cause it. */
public final class Threads {
    private static final boolean HAS_VIRTUAL = Runtime.version().feature() >= 21;

    /** Made for the first body, since its reflection would slow the start of a program that has none. */
    private static volatile @Nullable ThreadFactory virtual;

    private Threads() {}

    /** A daemon that ends with the loop or the call that it serves. */
    public static Thread helper(String name, Runnable task) {
        return asDaemon(new Thread(null, task, name, 0, false));
    }

    /** A daemon for a process-wide service. */
    public static Thread service(String name, Runnable task) {
        return service(group -> new Thread(group, task, name, 0, false));
    }

    /**
     * A new thread takes its maker's group, context class loader and, before Java 24, the protection domains on its
     * stack. Each would keep the first application that used a service from being unloaded.
     */
    @SuppressWarnings("removal")
    public static Thread service(Function<ThreadGroup, Thread> constructor) {
        PrivilegedAction<Thread> make = () -> {
            ThreadGroup root = present(Thread.currentThread().getThreadGroup());
            while (root.getParent() != null) {
                root = root.getParent();
            }
            return asDaemon(constructor.apply(root));
        };
        return Runtime.version().feature() < 24 ? java.security.AccessController.doPrivileged(make) : make.run();
    }

    private static Thread asDaemon(Thread thread) {
        thread.setDaemon(true);
        thread.setContextClassLoader(Threads.class.getClassLoader());
        return thread;
    }

    /** Whether an executor says that it will take nothing more. A container's executor refuses to tell. */
    public static boolean hasShutDown(Executor executor) {
        try {
            return executor instanceof ExecutorService service && service.isShutdown();
        } catch (IllegalStateException | UnsupportedOperationException managed) {
            return false;
        }
    }

    /** Likewise, that it will run nothing more. */
    public static boolean hasTerminated(Executor executor) {
        try {
            return executor instanceof ExecutorService service && service.isTerminated();
        } catch (IllegalStateException | UnsupportedOperationException managed) {
            return false;
        }
    }

    /** A flag left set would fail the next handler's I/O, and keep an idle thread from sleeping. */
    public static void clearInterrupt() {
        Thread.interrupted();
    }

    public static boolean bodiesAreVirtual() {
        return HAS_VIRTUAL;
    }

    public static Thread forBody(String name, Runnable task) {
        if (!bodiesAreVirtual()) {
            return helper(name, task);
        }
        ThreadFactory factory = virtual;
        if (factory == null) {
            virtual = factory = virtualFactory();
        }
        Thread thread = present(factory.newThread(task));
        thread.setName(name);
        return thread;
    }

    /** A wait that starts again after an interrupt, so it must work out itself how long is left. */
    public interface Interruptible {
        void run() throws InterruptedException;
    }

    /** Keeps the thread's flag for whoever looks next. */
    public static void waitThroughInterrupts(Interruptible wait) {
        for (boolean interrupted = false; ; interrupted = true) {
            try {
                wait.run();
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
                return;
            } catch (InterruptedException again) {
                // Noted by the loop.
            }
        }
    }

    public static void join(Thread thread) {
        waitThroughInterrupts(thread::join);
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
