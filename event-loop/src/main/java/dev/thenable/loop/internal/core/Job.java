package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.body.BodyThread;
import org.jspecify.annotations.Nullable;

/** An entry in a loop's microtask queue. */
public abstract class Job {
    protected Job() {}

    /** A job that must not be lost, so runs on the shared loop if its own has closed. */
    public static Job of(Runnable action) {
        return new Job() {
            @Override
            public @Nullable Job run(Loop here) {
                action.run();
                return null;
            }
        };
    }

    /** A job that does something else, on the shared loop, if its own has closed. */
    public static Job of(Runnable action, Runnable ifClosed) {
        return new Job() {
            @Override
            public @Nullable Job run(Loop here) {
                action.run();
                return null;
            }

            @Override
            public @Nullable Job runOrphaned(Loop shared) {
                ifClosed.run();
                return null;
            }
        };
    }

    /**
     * Does the work. Returning a job is the same as queueing it last, but lets a lone successor skip the queue.
     *
     * @return a job to queue, or null
     */
    public abstract @Nullable Job run(Loop here);

    /** Runs on the shared loop, in place of {@link #run}, when the job's own loop has closed (L2). */
    public @Nullable Job runOrphaned(Loop shared) {
        return run(shared);
    }

    /**
     * The thread that this job does nothing but resume, so that another can hand it the baton directly. If there is
     * one, this call takes the place of {@link #run}.
     */
    public @Nullable BodyThread resumes() {
        return null;
    }
}
