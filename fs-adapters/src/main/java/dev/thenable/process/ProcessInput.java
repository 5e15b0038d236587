package dev.thenable.process;

import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The standard input of a process, which one thread at a time writes in order. Any thread may call it.
 *
 * <p>Nothing wakes a write to a full pipe but the end of the process. So it is no {@code blocking} work, or the cleanup
 * that is to end the process would wait for it first (C4).
 */
final class ProcessInput {
    private final OutputStream pipe;
    private final String program;

    // Guarded by this.

    /** In order. A call stays here while it is under way. */
    private final Set<Call> calls = new LinkedHashSet<>();

    private boolean hasThread;
    private boolean closing;
    private boolean abandoned;

    ProcessInput(OutputStream pipe, String program) {
        this.pipe = pipe;
        this.program = program;
    }

    Promise<@Nullable Void> write(byte[] bytes) {
        Call call = new Call(bytes);
        if (!enqueue(call)) {
            call.finish(
                    new IOException("The input of " + program + " is closed. Write before closeInput() and close()."));
        }
        return call.cancellable();
    }

    Promise<@Nullable Void> close() {
        Call call = new Call(null);
        if (!enqueue(call)) {
            call.finish(null);
        }
        return call.cancellable();
    }

    /** The JDK closes the pipe only after the outputs, and a descendant may keep those open until its input ends. */
    void processExited() {
        WaitingThreads.POOL.execute(() -> {
            synchronized (pipe) { // as the JDK does, so after a write that is under way
                try {
                    pipe.close();
                } catch (IOException ignored) {
                    // Every write is flushed, and has had its own error.
                }
            }
        });
    }

    /** The process has ended, which closes the pipe. This waits for no write: a stranger may hold the other end. */
    void abandon() {
        List<Call> left;
        synchronized (this) {
            closing = true;
            abandoned = true;
            left = List.copyOf(calls);
            calls.clear();
        }
        for (Call call : left) {
            call.finish(call.bytes == null ? null : new IOException(program + " was closed before it read its input."));
        }
    }

    /** False if it comes too late. */
    private synchronized boolean enqueue(Call call) {
        boolean isClose = call.bytes == null;
        if (isClose ? abandoned : closing) {
            return false;
        }
        closing |= isClose;
        calls.add(call);
        if (!hasThread) {
            WaitingThreads.POOL.execute(this::performCalls);
            hasThread = true;
        }
        return true;
    }

    private void performCalls() {
        for (Call call; (call = nextCall()) != null; ) {
            IOException error = call.perform();
            remove(call);
            call.finish(error);
        }
    }

    private synchronized @Nullable Call nextCall() {
        hasThread = !calls.isEmpty();
        return hasThread ? calls.iterator().next() : null;
    }

    private synchronized void remove(Call call) {
        calls.remove(call);
    }

    /** A write, or with no bytes the close. It holds its loop while its promise is pending (O5). */
    private final class Call {
        final byte @Nullable [] bytes;
        final Resolver<@Nullable Void> result = Promise.resolver();
        private final Handle hold = EventLoop.current().hold();

        Call(byte @Nullable [] bytes) {
            this.bytes = bytes;
        }

        /** Returns the call's failure. Every write is flushed, so a close that fails loses nothing more. */
        @Nullable
        IOException perform() {
            try {
                if (bytes == null) {
                    pipe.close();
                } else if (result.promise().state() == Promise.State.PENDING) {
                    pipe.write(bytes);
                    pipe.flush();
                }
                return null;
            } catch (IOException error) {
                return bytes == null
                        ? null
                        : new IOException(
                                program + " takes no more input: it has exited or closed that, or it is redirected.",
                                error);
            }
        }

        /** Outside the lock, since handing a hook over runs the user's wrappers (T3). */
        Promise<@Nullable Void> cancellable() {
            result.onCancel(this::withdraw);
            return result.promise();
        }

        void finish(@Nullable IOException error) {
            result.complete(null, error);
            hold.cancel();
        }

        void withdraw() {
            if (bytes != null) {
                remove(this);
            }
            hold.cancel();
        }
    }
}
