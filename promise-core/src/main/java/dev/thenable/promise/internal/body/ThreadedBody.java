package dev.thenable.promise.internal.body;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.body.Bodies;
import dev.thenable.loop.internal.body.BodyThread;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.core.OnLoop;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Outcomes;
import org.jspecify.annotations.Nullable;

/** A body whose code has a thread of its own, so that it can await at any call depth (A1). */
final class ThreadedBody<T extends @Nullable Object> extends Body<T> {
    private static final StackTraceElement[] NO_STACK = {};

    // All three are null once it has ended.
    private @Nullable Work<?> work;
    private @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

    /** A dump reads it from any thread. */
    private @Nullable BodyThread thread;

    ThreadedBody(Loop loop, Work<?> work) {
        super(loop);

        this.work = work;
    }

    @Override
    void startCode() {
        thread = new BodyThread(loop().bodyThreads(), new OnLoop(loop(), this), this::runCode, classLoader);
        thread.start();
    }

    private void runCode() {
        end(Outcomes.ofCall(present(work)));
    }

    @Override
    void end(Object outcome) {
        work = null;
        classLoader = null;
        thread = null;
        super.end(outcome);
    }

    /** On the body's thread. Returns the outcome that {@code await} is to return or throw. */
    Object await(Cell<?> promise) {
        Object outcome = beginWait(promise);
        if (outcome != null) {
            return outcome;
        }
        present(thread).suspend();
        return endWait();
    }

    @Override
    void resumeCode() {
        present(thread).resume();
    }

    @Override
    void resumeCodeInCaller() {
        Bodies bodies = loop().bodies();
        bodies.nestedStarts++;
        try {
            present(thread).resumeInCaller();
        } finally {
            bodies.nestedStarts--;
        }
    }

    @Override
    void freezeCode() {
        present(thread).freeze();
    }

    @Override
    @Nullable
    Context context() {
        return present(thread).state().context();
    }

    @Override
    boolean callerWaits() {
        return present(thread).isStarting();
    }

    @Override
    public @Nullable BodyThread thread() {
        return thread;
    }

    @Override
    public boolean isRunning() {
        BodyThread own = thread;
        return own != null && own.isRunning();
    }

    @Override
    public StackTraceElement[] stack() {
        BodyThread own = thread;
        return own == null ? NO_STACK : own.stack();
    }
}
