package dev.thenable.context;

import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries the thread-locals that are registered with Micrometer. Loaded only if its context-propagation is present.
 * Micrometer's own snapshots would not do: they expect code to close the scopes that it opens before it returns, which a
 * body that suspends does not.
 */
final class MicrometerCarrier {
    /** That of Micrometer's accessor for the MDC, which is carried already. */
    private static final String MDC_KEY = "cp.slf4j";

    /** Ends the search for open scopes in an accessor whose value is never null. */
    private static final int MOST_OPEN_SCOPES = 64;

    /** A view, which shows later registrations. */
    private static final List<ThreadLocalAccessor<?>> ACCESSORS =
            ContextRegistry.getInstance().getThreadLocalAccessors();

    private MicrometerCarrier() {}

    static boolean hasAccessors() {
        return !ACCESSORS.isEmpty();
    }

    /** The accessor that was registered first is set first, as Micrometer does it. */
    static Runnable carry(Runnable task) {
        ThreadLocalAccessor<?>[] accessors = ACCESSORS.toArray(new ThreadLocalAccessor<?>[0]);
        Runnable carried = task;
        for (int i = accessors.length - 1; i >= 0; i--) {
            if (!MDC_KEY.equals(accessors[i].key())) {
                carried = carry(accessors[i], carried);
            }
        }
        return carried;
    }

    private static <V> Runnable carry(ThreadLocalAccessor<V> accessor, Runnable task) {
        V captured = accessor.getValue();
        return () -> {
            V before = accessor.getValue();
            set(accessor, captured);
            V entered = accessor.getValue();
            try {
                task.run();
            } finally {
                if (!closeScopesDownTo(accessor, entered)) {
                    set(accessor, before); // the code replaced the value, so there is no scope of ours left to close
                } else if (before == null) {
                    accessor.restore();
                } else {
                    accessor.restore(before);
                }
            }
        };
    }

    /** For an accessor that keeps a stack, as that of observations does, each restore closes one scope. */
    private static <V> boolean closeScopesDownTo(ThreadLocalAccessor<V> accessor, @Nullable V entered) {
        for (int closed = 0; closed < MOST_OPEN_SCOPES; closed++) {
            V current = accessor.getValue();
            if (Objects.equals(current, entered)) {
                return true;
            }
            if (current == null) {
                break;
            }
            accessor.restore();
        }
        return false;
    }

    private static <V> void set(ThreadLocalAccessor<V> accessor, @Nullable V value) {
        if (value == null) {
            accessor.setValue();
        } else {
            accessor.setValue(value);
        }
    }
}
