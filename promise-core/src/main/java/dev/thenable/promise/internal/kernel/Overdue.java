package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.report.ErrorReporter;
import dev.thenable.loop.internal.report.LaterChecks;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reports cancelled work that has not returned after five seconds, once (C8). Any thread. */
public final class Overdue implements LaterChecks.Check {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Taken by whoever comes first, so that work which has returned is not kept alive. */
    private final AtomicReference<@Nullable Report> report;

    private record Report(
            Supplier<Throwable> error, @Nullable Context context) {}

    private Overdue(Report report) {
        this.report = new AtomicReference<>(report);
    }

    public static Overdue watch(Loop loop, @Nullable Context context, Supplier<Throwable> error) {
        Overdue overdue = new Overdue(new Report(error, context));
        loop.laterChecks().add(overdue, PATIENCE_NANOS);
        return overdue;
    }

    public static Throwable report(Cell<?> work, String message, StackTraceElement[] stack) {
        String where = work.peek() instanceof Failure cancelled ? cancelled.inName() : "";
        var report = new IllegalStateException(where.isEmpty() ? message : message + " It was cancelled" + where + ".");
        report.setStackTrace(stack);
        return report;
    }

    /** False if the report has been made already. */
    public boolean dismiss() {
        return report.getAndSet(null) != null;
    }

    @Override
    public boolean isNeeded() {
        return report.get() != null;
    }

    @Override
    public void run(ErrorReporter errors) {
        Report taken = report.getAndSet(null);
        if (taken != null) {
            errors.report(taken.error.get(), taken.context);
        }
    }
}
