package dev.thenable.context;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.Handle;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a request's logging and tracing context follow its work through handlers, timers, bodies, {@code blocking} and
 * {@code compute}.
 *
 * <pre>{@code
 * RequestContext.propagate(); // once, at start-up
 *
 * MDC.put("request", "r1");
 * Promise.blocking(() -> log.info("This line has the request's id"));
 * }</pre>
 */
public final class RequestContext {
    private static final boolean HAS_SLF4J = isPresent("org.slf4j.MDC");
    private static final boolean HAS_OPEN_TELEMETRY = isPresent("io.opentelemetry.context.Context");
    private static final boolean HAS_MICROMETER = isPresent("io.micrometer.context.ContextRegistry");

    // The class's lock guards both.
    private static final Set<Object> CALLERS = new HashSet<>();
    private static @Nullable Handle wrapper;

    private RequestContext() {}

    /**
     * Carries SLF4J's MDC, OpenTelemetry's context, and every thread-local that is registered with Micrometer's
     * {@code ContextRegistry}, now or later. A library that is not on the class path is left out. This applies to the
     * whole process, and calling it again carries nothing twice.
     *
     * <p>The context is captured where code is handed over, so set it before you build a chain. What a handler sets
     * reaches the work that it starts, but not the next handler. What a body sets stays with that body across its
     * awaits. Neither is left on the thread.
     *
     * @return what undoes this call. Carrying stops when the handles of all calls have been cancelled.
     */
    public static synchronized Handle propagate() {
        if (wrapper == null) {
            wrapper = AsyncLocal.propagate(RequestContext::carry);
        }
        Object caller = new Object();
        CALLERS.add(caller);
        return () -> release(caller);
    }

    private static synchronized boolean release(Object caller) {
        boolean released = CALLERS.remove(caller);
        if (CALLERS.isEmpty() && wrapper != null) {
            wrapper.cancel();
            wrapper = null;
        }
        return released;
    }

    /** The MDC is outermost, so that it also undoes what tracers write to it when their scopes open and close. */
    private static Runnable carry(Runnable task) {
        Runnable carried = withTrace(task);
        if (HAS_MICROMETER && MicrometerCarrier.hasAccessors()) {
            // An observation's scope changes the trace too. The inner call keeps a span that was started within the
            // observation, and the outer one restores the thread's trace whatever happened to that scope.
            carried = withTrace(MicrometerCarrier.carry(carried));
        }
        return HAS_SLF4J ? MdcCarrier.carry(carried) : carried;
    }

    private static Runnable withTrace(Runnable task) {
        return HAS_OPEN_TELEMETRY ? OpenTelemetryCarrier.carry(task) : task;
    }

    private static boolean isPresent(String className) {
        try {
            Class.forName(className, false, RequestContext.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }
}
