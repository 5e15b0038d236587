package dev.thenable.io.internal;

import static java.util.Objects.requireNonNull;

import java.security.PrivilegedAction;

/** A daemon that serves every caller, so it keeps neither thread-locals nor the class loader of the one that made it. */
public class DetachedThread extends Thread {
    @SuppressWarnings("this-escape") // the two setters only store
    public DetachedThread(Runnable worker, String name) {
        super(rootGroup(), worker, name, 0, /* inheritThreadLocals= */ false);
        setDaemon(true);
        setContextClassLoader(DetachedThread.class.getClassLoader());
    }

    /** Before Java 24 a new thread also keeps the protection domains on its maker's stack, and so their loaders. */
    @SuppressWarnings("removal")
    public static Thread madeBy(PrivilegedAction<Thread> constructor) {
        return Runtime.version().feature() < 24
                ? java.security.AccessController.doPrivileged(constructor)
                : constructor.run();
    }

    private static ThreadGroup rootGroup() {
        ThreadGroup group = requireNonNull(currentThread().getThreadGroup());
        while (group.getParent() != null) {
            group = group.getParent();
        }
        return group;
    }
}
