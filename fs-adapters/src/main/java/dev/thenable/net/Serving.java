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
    private final Resolver<@Nullable Void> accepting = Promise.<@Nullable Void>resolver();

    /** Each connection's work, and the promise that settles when that has ended and its socket is closed. */
    private final Map<Promise<?>, Promise<?>> connections = new LinkedHashMap<>();

    /** The pending accept, or the pause before the next. */
    private Promise<?> step = Promise.resolve();

    private boolean failing;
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
                    return serving.accepting.promise();
                })
                .finallyThen(serving::stop);
    }

    /** No chain follows the accept, because a cancelled step would drop the socket on its way (C5). */
    private void acceptNext() {
        Promise<AsyncSocket> accept = server.accept();
        step = accept;
        accept.onSettled((socket, error) -> {
            if (error != null) {
                acceptFailed(error);
            } else if (stopped) {
                accept.resultNow().close();
            } else {
                failing = false;
                handle(accept.resultNow());
                acceptNext();
            }
        });
    }

    private void acceptFailed(Throwable error) throws IOException {
        if (stopped) {
            return;
        }
        if (error instanceof ClosedChannelException) {
            accepting.resolve(null);
            server.close(); // The thread that is closing it may have yet to free the address.
        } else if (error instanceof CancellationException) {
            accepting.reject(error); // the loop is closing
        } else {
            pause();
            if (!failing) {
                failing = true;
                throw new IOException(
                        "Could not accept a connection on " + server.localAddress() + ": " + error.getMessage()
                                + ". The server keeps trying. Check the limit on open files.",
                        error);
            }
        }
    }

    private void pause() {
        step = Promise.sleep(PAUSE_AFTER_FAILURE);
        step.onSettled((slept, cancelled) -> {
            if (cancelled != null) {
                acceptFailed(cancelled);
            } else if (!stopped) {
                acceptNext();
            }
        });
    }

    private void handle(AsyncSocket socket) {
        Promise<?> work = Promise.resolve(socket)
                .then(accepted -> requireNonNull(
                        handler.apply(accepted),
                        "serve's function returned null. Return the promise of the connection's work."));
        Promise<?> closed = work.andFinally(socket::close);
        connections.put(work, closed);
        closed.onSettled((value, error) -> {
            connections.remove(work);
            if (error != null && !(error instanceof CancellationException)) {
                throw error;
            }
        });
    }

    private Promise<?> stop() {
        stopped = true;
        step.cancel();
        Promise<?> allClosed = Promise.<Object>allSettled(List.copyOf(connections.values()));
        List.copyOf(connections.keySet()).forEach(Promise::cancel);
        return allClosed;
    }
}
