package dev.thenable.vertx;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import io.vertx.core.Closeable;
import io.vertx.core.Completable;
import io.vertx.core.Context;
import io.vertx.core.Promise;

/** A context's loop, and the hook that closes it. The context's data holds this, as Vert.x 4 holds hooks only weakly. */
final class ContextLoop implements Closeable {
    private final EventLoop loop;
    private final Handle propagation = Propagation.acquire();

    /** The turns run in the root context, so that none of them starts with the locals of a request. */
    private ContextLoop(Context root) {
        loop = EventLoop.builder()
                .host(turn -> root.runOnContext(unused -> turn.run()))
                .build();
    }

    /** A duplicate shares the data of its root. */
    static EventLoop of(Context context) {
        ContextLoop known = context.get(ContextLoop.class);
        return (known != null ? known : open(Internals.root(context))).loop;
    }

    private static synchronized ContextLoop open(Context root) {
        ContextLoop opened = root.get(ContextLoop.class);
        if (opened == null) {
            opened = new ContextLoop(root);
            root.put(ContextLoop.class, opened);
            if (!Internals.addCloseHook(root, opened)) {
                opened.closeThen(() -> {});
            }
        }
        return opened;
    }

    @Override
    public void close(Completable<Void> completion) {
        closeThen(completion::succeed);
    }

    /** The same hook, as Vert.x 4 declares it. */
    public void close(Promise<Void> completion) {
        closeThen(completion::tryComplete);
    }

    /** Only another thread can wait for the cleanup, which needs the context's. Vert.x's workers may all be busy. */
    private void closeThen(Runnable closed) {
        Runnable closing = () -> {
            loop.close();
            propagation.cancel();
            closed.run();
        };
        new Thread(closing, "thenable-vertx-close").start();
    }
}
