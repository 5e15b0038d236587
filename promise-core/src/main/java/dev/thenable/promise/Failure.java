package dev.thenable.promise;

import dev.thenable.loop.internal.Fields;
import dev.thenable.loop.internal.Loop;
import dev.thenable.loop.internal.Reminders;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The outcome of one rejected promise. It counts that promise's consumers, to report an error nobody saw (E3). */
final class Failure implements Reminders.Reminder {
    private static final VarHandle CLAIMS = Fields.handle(MethodHandles.lookup(), Failure.class, "claims", int.class);

    final Throwable error;

    /** Set if the failure comes from stopping work, which may still be running (C4). */
    final @Nullable Ending ending;

    /** The promise was itself cancelled, and did not just pass a cancellation on. */
    final boolean isOwnCancellation;

    /** Consumers that have the error, or will get it. */
    private volatile int claims;

    Failure(Throwable error) {
        this(error, null, false);
    }

    Failure(Throwable error, @Nullable Ending ending, boolean isOwnCancellation) {
        this.error = error;
        this.ending = ending;
        this.isOwnCancellation = isOwnCancellation;
    }

    Failure passedOn() {
        return new Failure(error, ending, false);
    }

    /** Before the failure is published, which is the fence. */
    void startWithClaims(int count) {
        CLAIMS.set(this, count);
    }

    /** Returns the new count. */
    int addClaims(int change) {
        return (int) CLAIMS.getAndAdd(this, change) + change;
    }

    boolean isReportable() {
        return !(error instanceof CancellationException) || (error instanceof UnwantedException && !isOwnCancellation);
    }

    @Override
    public boolean isNeeded() {
        return claims == 0;
    }

    @Override
    public void remind(Loop owner) {
        addClaims(1); // the error handler has it now, so it is reported once
        owner.report(new UnhandledRejectionException(error));
    }
}
