package dev.thenable.stream.internal.pipeline;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.kernel.Reaction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A promise that a stage waits for. Its outcome is either taken by a poll, or given up at the release. */
public final class Awaited extends Reaction {
    private final Cell<?> promise;
    private final Consumer<Awaited> onSettled;
    private boolean taken;

    /** @param onSettled runs on the thread that settles the promise, perhaps this one, so it must only take note */
    public Awaited(Promise<?> promise, Consumer<Awaited> onSettled) {
        super(null);
        this.promise = (Cell<?>) promise;
        this.onSettled = onSettled;
        this.promise.attach(this);
    }

    /** The value of a promise that is fulfilled, with no need to wait for it. */
    public static @Nullable Object takeNow(Promise<?> fulfilled, Poll poll) throws Throwable {
        Cell<?> promise = (Cell<?>) fulfilled;
        return valueOf(promise.claim(), promise, poll);
    }

    public boolean isPending() {
        return promise.isPending();
    }

    public boolean hasFailed() {
        return promise.peek() instanceof Failure;
    }

    /** Once it has settled: returns the value, or throws the error. */
    public @Nullable Object take(Poll poll) throws Throwable {
        taken = true;
        return valueOf(promise.outcome(), promise, poll);
    }

    private static @Nullable Object valueOf(Object outcome, Cell<?> promise, Poll poll) throws Throwable {
        if (outcome instanceof Failure failure) {
            throw failure.error;
        }
        poll.giveBack = outcome instanceof Parcel ? promise::unclaim : null;
        return Outcomes.<@Nullable Object>value(outcome);
    }

    /** Stops the work, unless somebody else wants it. False if it had settled. */
    public boolean withdraw() {
        return Cancellation.withdrawNow(this, null);
    }

    /** For work that the stream has started: like {@link #leave}, and an error that nobody else has is reported. */
    public Promise<?> abandon(Poll poll) {
        if (!taken && promise.peek() instanceof Failure failure && failure.hasOneClaim()) {
            taken = true;
            poll.pipeline.errors().reportUnread(failure.error);
        }
        return leave(poll);
    }

    /** Withdraws, or gives up an outcome that was not taken. Is fulfilled once the work that was stopped has ended. */
    public Promise<?> leave(Poll poll) {
        if (!withdraw()
                && !taken
                && !(promise.peek() instanceof Failure failure
                        && poll.pipeline.errors().isPassedOn(failure.error))) {
            promise.unclaim();
        }
        if (!(promise.peek() instanceof Failure failure) || failure.hasEnded()) {
            return Promise.resolve();
        }
        Resolver<Boolean> ended = Promise.resolver();
        promise.andFinally(() -> ended.resolve(true)).cancel();
        return ended.promise();
    }

    @Override
    public void dispatch() {
        onSettled.accept(this);
    }

    /** It has no loop, so it is never queued. */
    @Override
    public @Nullable Job run(Loop here) {
        throw new AssertionError();
    }
}
