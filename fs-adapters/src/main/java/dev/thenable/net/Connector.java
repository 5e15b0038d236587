package dev.thenable.net;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Connects to the first of a name's addresses that answers. The next one is tried as soon as an attempt fails, and
 * beside an attempt that is slow, so an address that drops packets delays the rest only briefly. On one loop only.
 */
final class Connector {
    private static final Duration HEAD_START = Duration.ofMillis(250);

    private final ArrayDeque<SocketAddress> untried;
    private final Resolver<AsyncSocket> result;
    private final List<Promise<?>> attempts = new ArrayList<>();
    private @Nullable Promise<?> pause;
    private @Nullable Throwable firstError;

    private Connector(List<SocketAddress> addresses, Resolver<AsyncSocket> result) {
        this.untried = new ArrayDeque<>(addresses);
        this.result = result;
    }

    /** On a loop. */
    static void start(List<SocketAddress> addresses, Resolver<AsyncSocket> result) {
        Connector connector = new Connector(addresses, result);
        result.onCancel(connector::stop);
        connector.tryNext();
    }

    private void tryNext() {
        endPause();
        if (result.promise().state() != Promise.State.PENDING) {
            return;
        }
        SocketAddress address = untried.remove();
        Promise<AsyncSocket> attempt = Connect.to(address);
        attempts.add(attempt);
        if (!untried.isEmpty()) {
            tryNextAfterHeadStart();
        }
        attempt.onSettled((socket, error) -> {
            attempts.remove(attempt);
            if (error != null) {
                failed(address, error);
            } else if (result.handOver(attempt.resultNow(), AsyncSocket::close)) {
                stop();
            }
        });
    }

    private void failed(SocketAddress address, Throwable error) {
        if (result.promise().state() != Promise.State.PENDING) {
            return;
        }
        if (error instanceof CancellationException) {
            giveUp(error); // the loop is closing
        } else {
            Throwable named = Opening.naming(address, error);
            if (firstError == null) {
                firstError = named;
            } else {
                firstError.addSuppressed(named);
            }
            if (!untried.isEmpty()) {
                tryNext();
            } else if (attempts.isEmpty()) {
                giveUp(firstError);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // whether this is still the pause that counts
    private void tryNextAfterHeadStart() {
        Promise<?> started = Promise.sleep(HEAD_START);
        pause = started;
        started.onSettled((slept, loopClosed) -> {
            if (pause != started) {
                return;
            }
            if (loopClosed != null) {
                giveUp(loopClosed);
            } else {
                tryNext();
            }
        });
    }

    private void endPause() {
        if (pause != null) {
            pause.cancel();
            pause = null;
        }
    }

    private void giveUp(Throwable error) {
        result.reject(error);
        stop();
    }

    private void stop() {
        endPause();
        attempts.forEach(Promise::cancel);
    }
}
