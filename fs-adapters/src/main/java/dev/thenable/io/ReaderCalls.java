package dev.thenable.io;

import dev.thenable.io.UnreadBytes.Taken;
import dev.thenable.io.internal.ByteSource;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A reader's calls, one at a time. Each hands its value over, and the bytes of one that nobody receives are put back.
 * Any thread may use it: the lock covers nothing that blocks, and no user code.
 */
final class ReaderCalls {
    private final ByteSource source;

    // Guarded by this.
    private final UnreadBytes unread;
    private @Nullable Call<?> waiting;
    private boolean takenOver;
    private boolean released;
    private boolean closed;

    ReaderCalls(ByteSource source) {
        this.source = source;
        this.unread = new UnreadBytes(source);
    }

    <T> Promise<T> read(ReadRequest<T> request) {
        return start(new Call<>(request), false);
    }

    /** For the stream that has taken this over. */
    <T> Promise<T> readForStream(ReadRequest<T> request) {
        return start(new Call<>(request), true);
    }

    /** {@return how many bytes had been read by then} */
    synchronized long takeOver() {
        refuseIfBusy(false);
        takenOver = true;
        return unread.offset();
    }

    private <T> Promise<T> start(Call<T> call, boolean byStream) {
        Call<?> cancelled;
        synchronized (this) {
            try {
                refuseIfBusy(byStream);
            } catch (IllegalStateException busy) {
                call.result.reject(busy);
                return call.result.promise();
            }
            if (released) {
                call.result.reject(new Closed());
                return call.result.promise();
            }
            cancelled = waiting;
            waiting = call.tryToFinish() ? null : call;
        }
        if (cancelled != null) {
            cancelled.stopWaiting(); // its own hook may still be on its way
        }
        if (call.isPending()) {
            call.startWaiting();
            call.result.onCancel(call::stopWaiting);
        }
        return call.result.promise();
    }

    private void refuseIfBusy(boolean byStream) {
        if (takenOver && !byStream) {
            throw new IllegalStateException(
                    "lines() or chunks() has taken this reader over. Read that stream, or use readLine throughout.");
        }
        if (waiting != null && waiting.isPending()) {
            throw new IllegalStateException(
                    "A call is already pending on this reader. Wait for it, or cancel it, before the next.");
        }
    }

    private synchronized boolean resume(Call<?> call) {
        if (waiting == call && call.isPending() && !call.tryToFinish()) {
            return false;
        }
        if (waiting == call) {
            waiting = null;
        }
        return true;
    }

    /** A later call may be waiting for the source by now, and these bytes may be all that it needs. */
    private void putBack(Taken<?> taken) {
        Call<?> served;
        synchronized (this) {
            if (released) {
                return;
            }
            unread.putBack(taken);
            served = waiting;
            if (served == null || !served.isPending() || !resume(served)) {
                return;
            }
        }
        served.stopWaiting();
    }

    Promise<?> close() {
        return end(ByteSource::close, true);
    }

    Promise<?> release() {
        return end(ByteSource::release, false);
    }

    private Promise<?> end(Function<ByteSource, Promise<?>> endSource, boolean closing) {
        Call<?> call;
        synchronized (this) {
            if (closed) {
                return Promise.resolve();
            }
            closed = closing;
            released = true;
            unread.drop();
            call = waiting;
            waiting = null;
        }
        if (call != null) {
            call.result.reject(new ClosedMeanwhile());
            call.stopWaiting();
        }
        return endSource.apply(source);
    }

    private final class Call<T> {
        final Resolver<T> result = Promise.resolver();
        private final ReadRequest<T> request;
        private volatile @Nullable Promise<?> readable;

        Call(ReadRequest<T> request) {
            this.request = request;
        }

        boolean isPending() {
            return result.promise().state() == Promise.State.PENDING;
        }

        boolean tryToFinish() {
            try {
                Taken<T> taken = unread.take(request);
                if (taken != null) {
                    result.handOver(taken.value(), dropped -> putBack(taken));
                }
                return taken != null;
            } catch (IOException | RuntimeException | OutOfMemoryError error) {
                result.reject(error);
                return true;
            }
        }

        void startWaiting() {
            EventLoop loop = EventLoop.current();
            Promise<?> wait;
            try {
                wait = source.whenReadable();
            } catch (RuntimeException | Error error) {
                result.reject(error);
                return;
            }
            readable = wait;
            wait.onSettled(
                    (nothing, error) -> {
                        if (error != null) {
                            result.reject(error);
                        } else if (!EventLoop.current().equals(loop)) {
                            result.promise().cancel(); // The loop has closed, which cancels the calls that wait on it.
                        } else if (!resume(this)) {
                            startWaiting();
                        }
                    },
                    loop);
            if (!isPending()) {
                wait.cancel();
            }
        }

        void stopWaiting() {
            Promise<?> wait = readable;
            if (wait != null) {
                wait.cancel();
            }
        }
    }

    private static final class Closed extends ClosedChannelException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            return "This reader is closed. Read before closing it.";
        }
    }

    private static final class ClosedMeanwhile extends AsynchronousCloseException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            return "The reader was closed while this call was pending. Await the call before closing.";
        }
    }
}
