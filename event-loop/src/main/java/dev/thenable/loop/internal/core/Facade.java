package dev.thenable.loop.internal.core;

import static dev.thenable.loop.internal.support.Fields.present;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What this package needs from the public one above it, which it must not import. {@code EventLoop} provides it. */
public abstract class Facade {
    private static volatile @Nullable Facade instance;

    protected Facade() {}

    public static void provide(Facade facade) {
        instance = facade;
    }

    static Facade get() {
        if (instance == null) {
            try {
                Class.forName("dev.thenable.loop.EventLoop"); // a program on the shared loop may never have named it
            } catch (ClassNotFoundException e) {
                throw new LinkageError("The event-loop jar is incomplete", e);
            }
        }
        return present(instance);
    }

    protected abstract Loop unwrap(Executor eventLoop);

    protected abstract RuntimeException stalled(String message);
}
