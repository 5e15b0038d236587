package dev.thenable.vertx;

import io.vertx.core.Closeable;
import io.vertx.core.Context;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * What only Vert.x's {@code ContextInternal} can do. Versions 4 and 5 keep that interface in different packages, so one
 * jar can reach both only by reflection.
 */
final class Internals {
    private static final Class<?> CONTEXT = contextInterface();
    private static final Method UNWRAP = method(CONTEXT, "unwrap");
    private static final Method BEGIN_DISPATCH = method(CONTEXT, "beginDispatch");
    private static final Method END_DISPATCH = method(CONTEXT, "endDispatch", CONTEXT);
    private static final Method ADD_CLOSE_HOOK = method(CONTEXT, "addCloseHook", Closeable.class);
    private static final Method CLOSE_FUTURE = method(CONTEXT, "closeFuture");
    private static final Method IS_CLOSED = method(CLOSE_FUTURE.getReturnType(), "isClosed");

    private Internals() {}

    /** The context that this one duplicates, or else itself. */
    static Context root(Context context) {
        return (Context) call(UNWRAP, context);
    }

    /** Runs the task now, on this thread, with that context as the current one. */
    static void runIn(Context context, Runnable task) {
        Object before = call(BEGIN_DISPATCH, context);
        try {
            task.run();
        } finally {
            call(END_DISPATCH, context, before);
        }
    }

    /** False if the context has begun to close, and so will not call the hook. */
    static boolean addCloseHook(Context context, Closeable hook) {
        Object closeFuture = call(CLOSE_FUTURE, context);
        synchronized (closeFuture) { // the lock under which Vert.x marks it as closed
            boolean open = !(Boolean) call(IS_CLOSED, closeFuture);
            if (open) {
                call(ADD_CLOSE_HOOK, context, hook);
            }
            return open;
        }
    }

    private static Class<?> contextInterface() {
        for (String name :
                new String[] {"io.vertx.core.internal.ContextInternal", "io.vertx.core.impl.ContextInternal"}) {
            try {
                return Class.forName(name, false, Context.class.getClassLoader());
            } catch (ClassNotFoundException otherVersion) {
                // Try the next.
            }
        }
        throw unsupported("ContextInternal");
    }

    private static Method method(Class<?> type, String name, Class<?>... parameters) {
        try {
            return type.getMethod(name, parameters);
        } catch (NoSuchMethodException missing) {
            throw unsupported(type.getSimpleName() + "." + name);
        }
    }

    private static IllegalStateException unsupported(String missing) {
        return new IllegalStateException(
                "This Vert.x has no " + missing + ". Use thenable-vertx with Vert.x 4.5 or 5.");
    }

    private static Object call(Method method, Object target, @Nullable Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (IllegalAccessException | InvocationTargetException failed) {
            throw new IllegalStateException("Vert.x's " + method.getName() + " failed", failed);
        }
    }
}
