package dev.thenable.net;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Connects to the first of a name's addresses that answers. The next one is tried as soon as an attempt fails, and
 * beside an attempt that is slow, so an address that drops packets delays the rest only briefly. On one loop only.
 */
final class Connector {
    private static final Duration HEAD_START = Duration.ofMillis(250);
    private static final long LONGEST_BACKLOG_PAUSE_MILLIS = 100;

    /** About two minutes, which is when Linux gives a TCP connection up. */
    private static final int MAX_BACKLOG_RETRIES = 1200;

    private final ArrayDeque<SocketAddress> untried;
    private final Resolver<AsyncSocket> result;
    private final List<Promise<?>> attempts = new ArrayList<>();
    private @Nullable Promise<?> pause;
    private @Nullable Throwable firstError;
    private int backlogRetries;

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
            tryNextAfter(HEAD_START);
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
        } else if (isBacklogFull(address, error) && backlogRetries < MAX_BACKLOG_RETRIES) {
            untried.add(address);
            tryNextAfter(Duration.ofMillis(Math.min(++backlogRetries, LONGEST_BACKLOG_PAUSE_MILLIS)));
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

    /**
     * Where a blocking call would wait for a busy Unix server, Linux fails this one with {@code EAGAIN}, and no selector
     * tells when to try again. The JDK gives only the system's message, which may be a translation.
     */
    private static boolean isBacklogFull(SocketAddress address, Throwable error) {
        if (!(address instanceof UnixDomainSocketAddress unix) || error.getClass() != SocketException.class) {
            return false;
        }
        boolean mayBeTranslated = !Locale.getDefault().getLanguage().equals("en");
        return String.valueOf(error.getMessage()).contains("temporarily unavailable")
                || (mayBeTranslated && Files.exists(unix.getPath()));
    }

    @SuppressWarnings("ReferenceEquality") // whether this is still the pause that counts
    private void tryNextAfter(Duration time) {
        Promise<?> started = Promise.sleep(time);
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
