package dev.thenable.net;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vavr.CheckedRunnable;
import java.io.IOException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The pending calls in one direction of a channel. Each is tried in its turn, and waits for readiness, on its caller's
 * loop, only if it would block. Any thread may use it: its lock guards every field, and covers no user code.
 */
final class Operations {
    private final SelectableChannel channel;
    private final int selectionOp;
    private final Runnable onReady = this::advance;

    /** Linked both ways, so that a cancelled call leaves in constant time from wherever it stands. */
    private @Nullable Queued<?> first;

    private @Nullable Queued<?> last;

    /** The first call's wait for readiness. */
    private @Nullable Handle wait;

    /** Counts the times that the wait was stopped, so that one which was started too late can tell. */
    private long round;

    Operations(SelectableChannel channel, int selectionOp) {
        this.channel = channel;
        this.selectionOp = selectionOp;
    }

    <T extends @Nullable Object> Promise<T> add(Operation<T> operation) {
        Queued<T> call;
        boolean alone;
        boolean firstChanged = false;
        long addedIn;
        synchronized (this) {
            // The hook of a call that was just cancelled has yet to run.
            while (first != null && !first.isPending()) {
                abandon(first);
                firstChanged = true;
            }
            alone = first == null;
            if (alone) {
                try {
                    if (operation.attempt()) {
                        return doneAtOnce(operation);
                    }
                } catch (IOException | RuntimeException error) {
                    Resolver<T> failed = Promise.<T>resolver(); // Promise.reject would run user code under the lock
                    failed.reject(error);
                    return failed.promise();
                }
            } else {
                operation.joinQueue();
            }
            call = new Queued<>(operation);
            append(call);
            addedIn = round;
        }
        call.result.onCancel(call);
        if (alone ? !startWaiting(call, addedIn) : firstChanged) {
            advance();
        }
        return call.result.promise();
    }

    /** Handing over is what gives the rest of the loop a turn while the channel is always ready (O6). */
    private <T extends @Nullable Object> Promise<T> doneAtOnce(Operation<T> operation) {
        Resolver<T> result = Promise.<T>resolver();
        if (operation instanceof Taking) {
            fulfil(result, operation);
        } else {
            result.handOver(operation.value(), nothingToGiveBack -> {});
            result.promise().resultNow(); // receives it, or a write that was sent would turn cancelled in a lost select
        }
        return result.promise();
    }

    private <T extends @Nullable Object> void fulfil(Resolver<T> result, Operation<T> operation) {
        if (operation instanceof Taking<?> taking) {
            result.handOver(operation.value(), dropped -> giveBack(taking));
        } else {
            result.resolve(operation.value());
        }
    }

    /** A later call may be waiting for just what comes back. */
    private void giveBack(Taking<?> taking) {
        synchronized (this) {
            taking.giveBack();
        }
        if (!Thread.holdsLock(this)) { // or this is inside advance, which goes on to that call
            advance();
        }
    }

    /** Once no new call can succeed or wait, since the socket is closed. */
    synchronized void failAll() {
        for (Queued<?> call; (call = first) != null; ) {
            abandon(call);
            call.result.reject(new AsynchronousCloseException());
        }
    }

    /** Finishes calls until one would block, and waits for that one. An extra call does no harm. */
    private void advance() {
        while (true) {
            Queued<?> blocked;
            long blockedIn;
            synchronized (this) {
                stopWaiting();
                do {
                    blocked = first;
                } while (blocked != null && blocked.tryToFinish());
                blockedIn = round;
            }
            if (blocked == null || startWaiting(blocked, blockedIn)) {
                return;
            }
        }
    }

    /** Outside the lock, since handing a task over runs the user's context wrappers (T3). False if refused. */
    private boolean startWaiting(Queued<?> blocked, long blockedIn) {
        Handle started;
        try {
            started = blocked.loop.whenReady(channel, selectionOp, onReady);
        } catch (RejectedExecutionException loopClosed) {
            blocked.result.promise().cancel(); // as closing would have, had the wait begun
            return false;
        } catch (RuntimeException error) {
            blocked.result.reject(error);
            return false;
        }
        synchronized (this) {
            if (round == blockedIn) {
                wait = started;
            } else {
                started.cancel();
            }
        }
        return true;
    }

    private void stopWaiting() {
        round++;
        if (wait != null) {
            wait.cancel();
            wait = null;
        }
    }

    private void append(Queued<?> call) {
        call.previous = last;
        if (last == null) {
            first = call;
        } else {
            last.next = call;
        }
        last = call;
    }

    private void abandon(Queued<?> call) {
        remove(call);
        call.operation.abandon();
    }

    private void remove(Queued<?> call) {
        if (call.previous == null) {
            first = call.next;
            stopWaiting();
        } else {
            call.previous.next = call.next;
        }
        if (call.next == null) {
            last = call.previous;
        } else {
            call.next.previous = call.previous;
        }
        call.previous = null;
        call.next = null;
        call.removed = true;
    }

    /** A call that could not finish at once. It is its own cancel hook. */
    private final class Queued<T extends @Nullable Object> implements CheckedRunnable {
        final Resolver<T> result = Promise.<T>resolver();
        final EventLoop loop = EventLoop.current();
        final Operation<T> operation;

        @Nullable
        Queued<?> previous;

        @Nullable
        Queued<?> next;

        boolean removed;

        Queued(Operation<T> operation) {
            this.operation = operation;
        }

        boolean isPending() {
            return result.promise().state() == Promise.State.PENDING;
        }

        /** Returns whether it has left the queue. */
        boolean tryToFinish() {
            if (!isPending()) {
                abandon(this);
                return true;
            }
            try {
                if (!operation.attempt()) {
                    return false;
                }
            } catch (IOException | RuntimeException error) {
                remove(this);
                result.reject(error);
                return true;
            }
            remove(this);
            fulfil(result, operation);
            return true;
        }

        @Override
        public void run() {
            synchronized (Operations.this) {
                if (removed) {
                    return;
                }
                if (previous != null) {
                    abandon(this);
                    return;
                }
            }
            advance();
        }
    }
}
