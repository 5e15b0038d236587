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

    Operations(SelectableChannel channel, int selectionOp) {
        this.channel = channel;
        this.selectionOp = selectionOp;
    }

    synchronized <T extends @Nullable Object> Promise<T> add(Attempt<T> attempt) {
        dropCancelled();
        Operation<T> operation = new Operation<>(attempt);
        queue.add(operation);
        if (wait == null) {
            advance();
        }
        if (operation.isPending()) {
            operation.result.onCancel(this::dropCancelled);
        }
        return operation.result.promise();
    }

    /** Like {@link #add}, but null if another operation is pending. */
    synchronized <T extends @Nullable Object> @Nullable Promise<T> addIfIdle(Attempt<T> attempt) {
        dropCancelled();
        return queue.isEmpty() ? add(attempt) : null;
    }

    /** After closing the channel. */
    synchronized void failAll() {
        stopWaiting();
        for (Operation<?> operation; (operation = queue.poll()) != null; ) {
            operation.result.reject(new AsynchronousCloseException());
        }
    }

    private synchronized void dropCancelled() {
        if (!queue.isEmpty() && !queue.element().isPending()) {
            resume();
        }
    }

    private synchronized void resume() {
        stopWaiting();
        advance();
    }

    private void stopWaiting() {
        if (wait != null) {
            wait.cancel();
            wait = null;
        }
    }

    private void advance() {
        while (!queue.isEmpty() && queue.element().finishOrWait()) {
            queue.remove();
        }
    }

    private final class Operation<T extends @Nullable Object> {
        final Resolver<T> result = Promise.<T>resolver();
        private final EventLoop loop = EventLoop.current();
        private final Attempt<T> attempt;

        Operation(Attempt<T> attempt) {
            this.attempt = attempt;
        }

        boolean isPending() {
            return result.promise().state() == Promise.State.PENDING;
        }

        /** True if it has finished. */
        boolean finishOrWait() {
            try {
                if (!isPending() || attempt.tryOnce(result)) {
                    return true;
                }
                wait = loop.whenReady(channel, selectionOp, Operations.this::resume);
                return false;
            } catch (RejectedExecutionException loopClosed) {
                result.promise().cancel(); // L1
            } catch (IOException | RuntimeException error) {
                result.reject(error);
            }
            return true;
        }
    }
}
