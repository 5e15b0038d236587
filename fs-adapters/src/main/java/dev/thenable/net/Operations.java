package dev.thenable.net;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.SelectableChannel;
import java.util.ArrayDeque;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The pending calls in one direction of a channel. Each is tried in its turn, and waits for readiness, on its caller's
 * loop, only if it would block. Any thread may use it: the lock covers calls that never block, and no user code.
 */
final class Operations {
    /** A non-blocking call. */
    interface Attempt<T extends @Nullable Object> {
        /** Settles the resolver, or returns false if the call would block. */
        boolean tryOnce(Resolver<T> result) throws IOException;
    }

    private final SelectableChannel channel;
    private final int selectionOp;
    private final ArrayDeque<Operation<?>> queue = new ArrayDeque<>(2);

    /** The first operation's wait for readiness. */
    private @Nullable Handle wait;

    /** Counts the times that the wait was stopped, so that one which was started too late can tell. */
    private long round;

    Operations(SelectableChannel channel, int selectionOp) {
        this.channel = channel;
        this.selectionOp = selectionOp;
    }

    <T extends @Nullable Object> Promise<T> add(Attempt<T> attempt) {
        return add(attempt, () -> {});
    }

    /** @param ifBusy runs if another operation is pending, and may refuse this one by throwing */
    <T extends @Nullable Object> Promise<T> add(Attempt<T> attempt, Runnable ifBusy) {
        Operation<T> operation = new Operation<>(attempt);
        boolean first;
        synchronized (this) {
            while (!queue.isEmpty() && !queue.element().isPending()) {
                queue.remove();
                stopWaiting();
            }
            if (!queue.isEmpty()) {
                ifBusy.run();
            }
            queue.add(operation);
            first = wait == null;
        }
        if (first) {
            advance();
        }
        if (operation.isPending()) {
            operation.result.onCancel(this::advance);
        }
        return operation.result.promise();
    }

    /** After closing the channel. */
    synchronized void failAll() {
        stopWaiting();
        for (Operation<?> operation; (operation = queue.poll()) != null; ) {
            operation.result.reject(new AsynchronousCloseException());
        }
    }

    /** Finishes operations until one would block, and waits for that one. An extra call does no harm. */
    private void advance() {
        while (true) {
            Operation<?> blocked;
            long blockedIn;
            synchronized (this) {
                stopWaiting();
                while ((blocked = queue.peek()) != null && blocked.tryToFinish()) {
                    queue.remove();
                }
                blockedIn = round;
            }
            if (blocked == null || startWaiting(blocked, blockedIn)) {
                return;
            }
        }
    }

    /** Outside the lock, since handing a task over runs the user's context wrappers (T3). False if refused. */
    private boolean startWaiting(Operation<?> blocked, long blockedIn) {
        Handle started;
        try {
            started = blocked.loop.whenReady(channel, selectionOp, this::advance);
        } catch (RejectedExecutionException loopClosed) {
            blocked.result.promise().cancel(); // L1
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

    private static final class Operation<T extends @Nullable Object> {
        final Resolver<T> result = Promise.<T>resolver();
        final EventLoop loop = EventLoop.current();
        private final Attempt<T> attempt;

        Operation(Attempt<T> attempt) {
            this.attempt = attempt;
        }

        boolean isPending() {
            return result.promise().state() == Promise.State.PENDING;
        }

        boolean tryToFinish() {
            try {
                return !isPending() || attempt.tryOnce(result);
            } catch (IOException | RuntimeException error) {
                result.reject(error);
                return true;
            }
        }
    }
}
