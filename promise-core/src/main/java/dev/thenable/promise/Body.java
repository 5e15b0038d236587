package dev.thenable.promise;

import static dev.thenable.loop.internal.Fields.present;

import dev.thenable.loop.internal.Coroutine;
import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The promise of an async body, and its reaction to whatever it awaits (A1, A3). Fields are for its loop only. */
final class Body<T extends @Nullable Object> extends Cell<T> implements Coroutine.Routine {
    /** An abandoned body that awaits this often is looping on its own catch. */
    private static final int PATIENCE = 100;

    private @Nullable Work<?> work;
    private @Nullable Coroutine coroutine;

    /** Who gets an error that the body throws after it was cancelled, in place of the loop's error handler. */
    private @Nullable Consumer<Throwable> lateErrors;

    private boolean cancellationThrown;
    private boolean delaysClosing;
    private int abandonedAwaits;

    Body(Loop loop, Work<?> work, @Nullable Consumer<Throwable> lateErrors) {
        super(loop);
        this.work = work;
        this.lateErrors = lateErrors;
    }

    /** The body whose thread this is. */
    static @Nullable Body<?> current() {
        Coroutine coroutine = Coroutine.current();
        return coroutine == null ? null : (Body<?>) coroutine.routine();
    }

    /** A refusal is the caller's loop's to watch: a closing loop would report it before anybody could handle it. */
    static <T extends @Nullable Object> Promise<T> launch(Loop loop, Work<?> work) {
        Body<T> body = new Body<>(loop, work, null);
        try {
            body.startOrPost();
            return body;
        } catch (RejectedExecutionException refused) {
            return Cell.rejected(refused, Loop.current());
        }
    }

    /** For a body that has a consumer already. */
    Body<T> launch() {
        try {
            startOrPost();
        } catch (RejectedExecutionException refused) {
            end(new Failure(refused));
        }
        return this;
    }

    /** Any thread: on its loop the body starts now, and from elsewhere as a task (A1). */
    private void startOrPost() {
        ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
        if (loop().inLoop()) {
            start(classLoader);
        } else {
            loop().execute(() -> start(classLoader));
        }
    }

    private void start(@Nullable ClassLoader classLoader) {
        if (!isPending()) {
            end(Outcomes.NULL);
            return;
        }
        try {
            coroutine = new Coroutine(loop(), this, classLoader);
            coroutine.start();
        } catch (Throwable noThread) {
            end(new Failure(noThread));
        }
    }

    @Override
    public void runRoutine() {
        end(Outcomes.ofCall(present(work)));
    }

    private void end(Object outcome) {
        work = null;
        coroutine = null;
        finish(outcome);
        lateErrors = null;
        if (delaysClosing) {
            loop().cleanups().end();
        }
    }

    /** On the body's thread. Returns the outcome that {@code await} is to return or throw. */
    Object await(Cell<?> promise) {
        Coroutine self = present(coroutine);
        if (self.isAbandoned()) {
            return refuseAbandoned(self);
        }
        if (!cancellationThrown && !isPending()) {
            return throwCancellation();
        }
        Object outcome = promise.peekDelivered();
        if (outcome != null && self.maySkipSuspension()) {
            promise.claim();
            return outcome;
        }
        if (cancellationThrown && !delaysClosing) {
            delaysClosing = true;
            loop().cleanups().begin();
        }
        promise.attach(this);
        self.suspend();
        if (source == null) {
            return self.isAbandoned() ? refuseAbandoned(self) : throwCancellation();
        }
        outcome = takeSource().outcome();
        cancellationThrown |= outcome instanceof Failure && !isPending();
        return outcome;
    }

    private Object throwCancellation() {
        cancellationThrown = true;
        return outcome();
    }

    /** Gets sterner with a body that swallows what it is thrown, since the closing loop waits for its turn (L1). */
    private Object refuseAbandoned(Coroutine self) {
        String message = "Event loop " + loop().name() + " has closed, so this body can't await. Let it return";
        if (++abandonedAwaits > 2 * PATIENCE) {
            self.freeze();
        }
        return new Failure(abandonedAwaits > PATIENCE ? new Abandoned(message) : new CancellationException(message));
    }

    @Override
    public @Nullable Job run(Loop here) {
        present(coroutine).resume();
        return null;
    }

    @Override
    public @Nullable Coroutine resumes() {
        return coroutine;
    }

    /** The body has been abandoned. */
    @Override
    public @Nullable Job runOrphaned(Loop shared) {
        return null;
    }

    @Override
    boolean isCleanup() {
        return delaysClosing;
    }

    @Override
    public boolean servesCleanup() {
        return Cleanups.waitFor(this);
    }

    @Override
    public void loopClosing() {
        Cancellation.cancelForClosedLoop(this);
    }

    @Override
    public void abandon() {
        Cancellation.cancelForClosedLoop(this);
        // What it awaits now is cleanup, which is never cancelled (C4).
        if (source != null) {
            takeSource().remove(this);
        }
    }

    @Override
    boolean endsLater() {
        return true;
    }

    @Override
    void stop(Cancellation walk, Ending ending) {
        walk.onLoop(loop(), ending, onLoop -> interruptAwait(onLoop, ending));
    }

    private void interruptAwait(Cancellation walk, Ending ending) {
        if (cancellationThrown) {
            return;
        }
        Ending upstream = new Ending();
        ending.waitFor(upstream);
        boolean withdrew = walk.withdraw(this, upstream);
        walk.afterwards(() -> {
            upstream.release();
            if (withdrew && upstream.hasEnded()) {
                dispatch();
            } else if (withdrew) {
                loop().scheduleAfterMicrotasks(this); // inner cleanup that waits for nothing goes first (C4)
            }
        });
    }

    @Override
    void lose(Failure failure) {
        if (failure.error instanceof Abandoned) {
            return; // reported when it was abandoned
        }
        if (lateErrors != null) {
            lateErrors.accept(failure.error);
        } else {
            super.lose(failure);
        }
    }

    /** Passes a {@code catch (Exception e)}. */
    private static final class Abandoned extends Error {
        private static final long serialVersionUID = 1;

        Abandoned(String message) {
            super(message);
        }
    }
}
