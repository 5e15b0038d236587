package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.report.ErrorReporter;
import dev.thenable.loop.internal.report.LaterChecks;
import dev.thenable.loop.internal.report.Names;
import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The outcome of one rejected promise. It counts that promise's consumers, to report an error nobody saw (E3). */
public final class Failure implements LaterChecks.Check {
    static final long UNHANDLED_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final VarHandle CLAIMS = Fields.handle(MethodHandles.lookup(), Failure.class, "claims", int.class);

    public final Throwable error;

    /** Set if the failure comes from stopping work, which may still be running (C4). */
    public final @Nullable Owner owner;

    /** The promise was itself cancelled, and did not just pass a cancellation on. */
    public final boolean isOwnCancellation;

    private final @Nullable Origin origin;

    /** Consumers that have the error, or will get it. */
    private volatile int claims;

    public Failure(Throwable error) {
        this(error, null, false);
    }

    public Failure(Throwable error, @Nullable Owner owner, boolean isOwnCancellation) {
        this(error, owner, isOwnCancellation, null);
    }

    Failure(Throwable error, @Nullable Owner owner, boolean isOwnCancellation, @Nullable Origin origin) {
        this.origin = origin;
        this.error = error;
        this.owner = owner;
        this.isOwnCancellation = isOwnCancellation;
    }

    public Failure passedOn() {
        return new Failure(error, owner, false, origin);
    }

    /** The same error for another promise, which has stopped other work because of it. */
    public Failure stopping(Owner stopped) {
        return new Failure(error, stopped, false, origin);
    }

    /** For another promise, which is or follows the one with that name. */
    public Failure named(String name) {
        return new Failure(error, owner, false, new Origin(context(), name));
    }

    /** Before it is published: takes this context, unless the code that failed had one. */
    public Failure orIn(@Nullable Context context) {
        return context == null || context() != null
                ? this
                : new Failure(error, owner, isOwnCancellation, new Origin(context, name()));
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
    public boolean runsEarly() {
        return true;
    }

    @Override
    public void run(ErrorReporter errors) {
        addClaims(1); // the error handler has it now, so it is reported once
        errors.report(PublicErrors.unhandled(error, inName()), context());
    }
}
