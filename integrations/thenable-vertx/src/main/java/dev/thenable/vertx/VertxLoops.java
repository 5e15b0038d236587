package dev.thenable.vertx;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.EventLoop;
import io.vertx.core.Context;
import io.vertx.core.Vertx;

/**
 * One loop for each Vert.x context, and so for each instance of a verticle. Its handlers and threadless bodies run on the
 * verticle's thread, so they share its fields without a lock.
 *
 * <pre>{@code
 * server.requestHandler(request -> async(contextLoop(), () -> request.response().end(await(loadName(7)))));
 * }</pre>
 *
 * <p><b>Requests.</b> Vert.x gives each request a duplicate of the verticle's context, with locals of its own. All of them
 * have the one loop. While any such loop is open, handlers, bodies and {@code blocking} work have the {@link
 * Vertx#currentContext()} of the code that handed them over, so each request sees only its own locals.
 *
 * <p><b>Closing.</b> Undeploying the verticle or closing Vert.x closes the loop, which cancels its work, and completes when
 * the cleanup has run. To let the work finish, have the verticle's {@code stop} wait for {@code
 * vertx.executeBlocking(() -> loop.closeGracefully(grace))}.
 */
public final class VertxLoops {
    private VertxLoops() {}

    /**
     * {@return the loop of the current context}
     *
     * @throws IllegalStateException if the caller has no Vert.x context
     */
    public static EventLoop contextLoop() {
        Context context = Vertx.currentContext();
        if (context == null) {
            throw new IllegalStateException(
                    "Thread " + Thread.currentThread().getName() + " has no Vert.x context. Call"
                            + " contextLoop() in a verticle or a Vert.x handler, or use loopOf(vertx.getOrCreateContext()).");
        }
        return loopOf(context);
    }

    /**
     * {@return the loop of a context, or of the one that it duplicates} It is made at the first call, and is not replaced
     * once it has closed. Any thread may call this.
     */
    public static EventLoop loopOf(Context context) {
        return ContextLoop.of(requireNonNull(context, "context is null"));
    }
}
