package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one rejected promise. All the promises that an error passes share one count of claims, so it is
 * received or reported, and not both (E3).
 */
public final class Failure extends Claimed {
    private static final VarHandle CLAIMS = Fields.handle(MethodHandles.lookup(), Failure.class, "claims", int.class);

    public final Throwable error;

    /** Set if the failure comes from stopping work, which may still be running (C4). */
    public final @Nullable Owner owner;

    /** The promise was itself cancelled, and did not just pass a cancellation on. */
    public final boolean isOwnCancellation;

    private final @Nullable Origin origin;

    /** The failure that this one carries on, and that keeps the count. Null if this is the first. */
    private final @Nullable Failure first;

    /** Consumers that have the error, or will get it. */
    private volatile int claims;

    /** A consumer has come to its promise since it was last watched, and will receive it. */
    private volatile boolean taken;

    /** Set before it is published. */
    private boolean stoppedOthers;

    /** Of a promise's own cancellation: who wants a value that its work still returns. */
    volatile @Nullable LateValue lateValue;

    public Failure(Throwable error) {
        this(error, null, false, null, null);
    }

    Failure(
            Throwable error,
            @Nullable Owner owner,
            boolean isOwnCancellation,
            @Nullable Origin origin,
            @Nullable Failure first) {
        this.error = error;
        this.owner = owner;
        this.isOwnCancellation = isOwnCancellation;
        this.origin = origin;
        this.first = first;
    }

    static Failure ofDroppedValue() {
        return new Failure(UnwantedException.forDroppedValue(), null, true, null, null);
    }

    @Override
    public Failure passedOn() {
        return copy(false, origin, first());
    }

    /** The same error, with news added to it that those who have received it so far have not seen. */
    public Failure renewed() {
        return copy(false, origin, null);
    }

    // These amend a failure that has not been published.

    /** If the code that threw this had been given the same error, it has passed that on and not handled it. */
    @SuppressWarnings("ReferenceEquality")
    public Failure after(@Nullable Failure given) {
        return given != null && given.error == error ? copy(false, origin, given.first()) : this;
    }

    /** For a promise which has stopped other work because of the error. */
    public Failure stopping(Owner stopped) {
        Failure failure = new Failure(error, stopped, false, origin, first);
        failure.stoppedOthers = true;
        return failure;
    }

    private Failure copy(boolean isOwnCancellation, @Nullable Origin origin, @Nullable Failure first) {
        Failure copy = new Failure(error, owner, isOwnCancellation, origin, first);
        copy.stoppedOthers = stoppedOthers;
        return copy;
    }

    /** The items that a failed {@code mapConcurrent} has stopped, until they have ended. */
    public @Nullable Owner othersStillStopping() {
        return stoppedOthers && !hasEnded() ? owner : null;
    }

    /** For a promise which is or follows the one with that name. */
    public Failure named(String name) {
        return copy(false, new Origin(context(), name), first);
    }

    /** Takes this context, unless the code that failed had one. */
    public Failure orIn(@Nullable Context context) {
        return context == null || context() != null
                ? this
                : copy(isOwnCancellation, new Origin(context, name()), first);
    }

    public @Nullable Context context() {
        return origin == null ? null : origin.context();
    }

    @Nullable
    String name() {
        return origin == null ? null : origin.name();
    }

    /** Words to put after a report's subject. */
    public String inName() {
        String name = name();
        return name == null ? "" : " in " + Names.quoted(name);
    }

    /** Whether any work that it stopped has ended (C4). */
    public boolean hasEnded() {
        return owner == null || owner.hasEnded();
    }

    private Failure first() {
        return first == null ? this : first;
    }

    /** Its promise has just settled. The claim that came with a failure which was passed on is one of these. */
    void countConsumers(int count) {
        int change = first == null ? count : count - 1;
        if (change != 0) {
            CLAIMS.getAndAdd(first(), change);
        }
    }

    @Override
    void claim() {
        taken = true;
        CLAIMS.getAndAdd(first(), 1);
    }

    void unclaim(Loop home) {
        ignore();
        watch(home);
    }

    /** Gives a claim up without asking for a report. Another promise that carries the error may still make one. */
    public void ignore() {
        CLAIMS.getAndAdd(first(), -1);
    }

    /** Has the error reported in a second, unless somebody claims it by then. */
    void watch(Loop home) {
        if (isReportable()) {
            taken = false;
            Unhandled.watch(this, home);
        }
    }

    /** For a failure that its promise was too late to take. It is reported now, unless others have the error too. */
    public void reportLate(Loop home) {
        if (error instanceof CancellationException) {
            return;
        }
        if (first == null || hasOneClaim()) {
            home.report(error, context());
        } else {
            unclaim(home);
        }
    }

    /** For a failure that no promise will take, and that is no news. */
    public void discard() {
        if (first != null) {
            ignore();
        }
    }

    /** Whether the consumer that asks is the only one to have this error. */
    public boolean hasOneClaim() {
        return first().claims <= 1;
    }

    boolean isReportable() {
        return !(error instanceof CancellationException) || (error instanceof UnwantedException && !isOwnCancellation);
    }

    boolean isUnhandled() {
        return !taken && first().claims <= 0;
    }

    /** The error handler is the consumer of last resort. False if there is another. */
    boolean claimForReport() {
        int seen = first().claims;
        return seen <= 0 && CLAIMS.compareAndSet(first(), seen, 1);
    }
}
