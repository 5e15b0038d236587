package dev.thenable.vertx;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.Handle;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Carries the current Vert.x context to the code that is handed over, for as long as any context has an open loop. */
final class Propagation {
    private static final Set<Object> users = new HashSet<>();
    private static Handle wrapper = () -> false;

    private Propagation() {}

    static synchronized Handle acquire() {
        if (users.isEmpty()) {
            wrapper = AsyncLocal.propagate(Propagation::capture);
        }
        Object user = new Object();
        users.add(user);
        return () -> release(user);
    }

    private static synchronized boolean release(Object user) {
        boolean released = users.remove(user);
        if (users.isEmpty()) {
            wrapper.cancel();
        }
        return released;
    }

    private static Runnable capture(Runnable task) {
        Context captured = Vertx.currentContext();
        return () -> runIn(captured, task);
    }

    /** Code that belongs to no request must not see the one that happens to run it, as the reader of a stream does. */
    @SuppressWarnings("ReferenceEquality")
    private static void runIn(@Nullable Context captured, Runnable task) {
        Context current = Vertx.currentContext();
        Context wanted = captured == null && current != null ? Internals.root(current) : captured;
        if (wanted == null || wanted == current) {
            task.run();
        } else {
            Internals.runIn(wanted, task);
        }
    }
}
