package dev.thenable.promise.internal.kernel;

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
    private final AtomicReference<@Nullable Supplier<Throwable>> report;

    private Overdue(Supplier<Throwable> report) {
        this.report = new AtomicReference<>(report);
    }

    public static Overdue watch(Loop loop, Supplier<Throwable> report) {
        Overdue overdue = new Overdue(report);
        loop.laterChecks().add(overdue, PATIENCE_NANOS);
        return overdue;
    }

    public static Throwable report(String message, StackTraceElement[] stack) {
        var report = new IllegalStateException(message);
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
        Supplier<Throwable> taken = report.getAndSet(null);
        if (taken != null) {
            errors.report(taken.get());
        }
    }
}
