package dev.thenable.net;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vavr.CheckedFunction1;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One call of {@code serve} (N3). On its loop only. What an {@code onSettled} callback throws is reported (E4). */
final class Serving {
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(100);

    private final AsyncServerSocket server;
    private final CheckedFunction1<? super AsyncSocket, ? extends Promise<?>> handler;
    private final Resolver<@Nullable Void> result = Promise.<@Nullable Void>resolver();

    /** Each connection's work, and the promise that settles when that has ended and its socket is closed. */
    private final Map<Promise<?>, Promise<?>> connections = new LinkedHashMap<>();

    private Promise<?> lastAccept = Promise.resolve();

    /** What follows that accept, or the pause before the next. */
    private Promise<?> step = Promise.resolve();

    private boolean failing;
    private boolean serverClosed;
    private boolean stopped;

    private Serving(AsyncServerSocket server, CheckedFunction1<? super AsyncSocket, ? extends Promise<?>> handler) {
        this.server = server;
        this.handler = handler;
    }

    static Promise<@Nullable Void> start(
            AsyncServerSocket server, CheckedFunction1<? super AsyncSocket, ? extends Promise<?>> handler) {
        Serving serving = new Serving(server, handler);
        return Promise.resolve()
                .<@Nullable Void>then(onTheLoop -> {
                    serving.acceptNext();
                    return serving.result.promise();
                })
                .finallyThen(serving::stop);
    }

    private void acceptNext() {
        Promise<AsyncSocket> accept = server.accept();
        lastAccept = accept;
        waitFor(accept.thenAccept(socket -> {
            failing = false;
            handle(socket);
            acceptNext();
        }));
    }

    private void waitFor(Promise<?> next) {
        step = next;
        next.onSettled((nothing, error) -> {
            if (error != null) {
                acceptFailed(error);
            }
        });
    }

    private void acceptFailed(Throwable error) throws IOException {
        if (stopped) {
            return;
        }
        if (error instanceof ClosedChannelException) {
            serverClosed = true;
            fulfilIfAllHaveEnded();
            server.close(); // The thread that is closing it may have yet to free the address.
        } else if (error instanceof CancellationException) {
            result.reject(error); // the loop is closing
        } else {
            waitFor(Promise.sleep(PAUSE_AFTER_FAILURE).thenAccept(slept -> acceptNext()));
            if (!failing) {
                failing = true;
                throw new IOException(
                        "Could not accept a connection on " + server.localAddress() + ": " + error.getMessage()
                                + ". The server keeps trying. Check the limit on open files.",
                        error);
            }
        }
    }

    private void handle(AsyncSocket socket) {
        Promise<?> work = Promise.resolve(socket)
                .then(accepted -> requireNonNull(
                        handler.apply(accepted),
                        "serve's function returned null. Return the promise of the connection's work."));
        // The step's own promise won't do: a closing loop cancels that before the step has run.
        Resolver<@Nullable Void> closed = Promise.<@Nullable Void>resolver();
        connections.put(work, closed.promise());
        Promise<?> ended = work.andFinally(() -> {
            connections.remove(work);
            closed.resolve(null);
            fulfilIfAllHaveEnded();
            socket.close();
        });
        ended.onSettled((value, error) -> {
            if (error != null && !(error instanceof CancellationException)) {
                throw error;
            }
        });
    }

    private void fulfilIfAllHaveEnded() {
        if (serverClosed && connections.isEmpty()) {
            result.resolve(null);
        }
    }

    private Promise<?> stop() {
        stopped = true;
        step.cancel();
        lastAccept.onSettled((socket, error) -> {}); // an accept that has just failed is no news now
        Promise<?> allClosed = Promise.<Object>allSettled(List.copyOf(connections.values()));
        List.copyOf(connections.keySet()).forEach(Promise::cancel);
        return allClosed;
    }
}
