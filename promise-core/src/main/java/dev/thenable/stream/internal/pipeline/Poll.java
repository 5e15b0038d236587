package dev.thenable.stream.internal.pipeline;

import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.operator.Finally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a read and the stages that it polls tell each other. */
public final class Poll {
    public final Pipeline pipeline;

    /** Whom the stage that is being polled is to wake. */
    public Waker waker;

    /** Gives the item just polled back to where it came from, if that takes items back and no operator has used it. */
    public @Nullable Runnable giveBack;

    /** Whether the stages are sure to be released when the read has done, and an error of that passed on. */
    public boolean readsToEnd;

    /** Whether no user code is waiting for the read to return. */
    boolean inOwnJob;

    boolean needsOwnJob;

    /** About how many stages' calls are on the stack, beyond the first few. */
    int depth;

    /** Polls that would have gone too deep, and are to be made from the bottom of the stack. */
    @Nullable
    List<DepthGuard> putOff;

    Poll(Pipeline pipeline) {
        this.pipeline = pipeline;
        this.waker = pipeline;
    }

    /** For an operator that keeps the item or makes something of it, so that it can no longer go back. */
    @SuppressWarnings("TypeParameterUnusedInFormals") // as for Stage.cast
    public <T extends @Nullable Object> T use(@Nullable Object item) {
        if (giveBack != null) {
            giveBack = null;
        }
        return Stage.<T>cast(item);
    }

    /** Whether a body may be resumed within this poll. If not, give {@code AGAIN}, and the next poll can. */
    public boolean mayResumeBody() {
        needsOwnJob = !inOwnJob;
        return inOwnJob;
    }

    @Nullable
    Object next(Stage last) throws Throwable {
        var unused = use(null);
        Object polled = last.poll(this);
        if (putOff != null) {
            DepthGuard.catchUp(putOff, this);
        }
        return polled;
    }

    /** Releases a stage, with a throw turned into a rejection. */
    public Promise<?> release(Stage stage) {
        try {
            return stage.release(this);
        } catch (Throwable error) {
            return Promise.reject(error);
        }
    }

    /** Likewise, from outside another release, so that a closing loop lets what it starts run. */
    public Promise<?> releaseAsCleanup(Stage stage) {
        return stage.holdsNothing() ? release(stage) : Finally.now(() -> stage.release(this));
    }

    /** Likewise, once something that may be using the stage is over. The first error carries the second. */
    public Promise<?> releaseAfter(Promise<?> first, Stage stage) {
        if (first.state() == Promise.State.FULFILLED) {
            return release(stage);
        }
        return first.settled().finallyThen(() -> Releases.all(List.of(first, new Poll(pipeline).release(stage))));
    }
}
