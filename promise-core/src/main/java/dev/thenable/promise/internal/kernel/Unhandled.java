package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.report.ErrorReporter;
import dev.thenable.loop.internal.report.LaterChecks;
import dev.thenable.loop.internal.support.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports, together, the rejections that still have no consumer a second after the first of them (E3, C7). Any thread. */
public final class Unhandled implements LaterChecks.Check {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MAX_SHOWN = 5;

    /**
     * A producer may reject many promises with one error, as when a connection breaks. Reports that would be alike, in
     * name and context too, are made once.
     */
    private static final SeenErrors REPORTED = new SeenErrors();

    private final Loop home;

    /** The error that has failed a {@code gather}, if these are its other inputs. */
    private final @Nullable Throwable gatherFailedWith;

    // Guarded by this.
    private List<Failure> failures = new ArrayList<>(1);
    private long since;

    private Unhandled(Loop home, @Nullable Throwable gatherFailedWith) {
        this.home = home;
        this.gatherFailedWith = gatherFailedWith;
    }

    static void watch(Failure failure, Loop home) {
        new Unhandled(home, null).add(failure);
    }

    /** Takes the errors of a {@code gather}'s other inputs. */
    public static Consumer<Failure> afterGatherFailed(Throwable error, Loop home) {
        return new Unhandled(home, error)::add;
    }

    @SuppressWarnings("ReferenceEquality")
    private void add(Failure failure) {
        if (!failure.isReportable() || failure.error == gatherFailedWith) {
            return;
        }
        synchronized (this) {
            failures.add(failure);
            if (failures.size() > 1) {
                return;
            }
            since = Clock.REAL.now();
        }
        home.laterChecks().add(this, PATIENCE_NANOS);
    }

    @Override
    public synchronized boolean isNeeded() {
        return gatherFailedWith != null || failures.get(0).isUnhandled();
    }

    @Override
    public boolean runsEarly() {
        return true;
    }

    @Override
    public void run(ErrorReporter errors) {
        List<Failure> due = takeUnclaimed();
        if (due.isEmpty()) {
            return;
        }
        Failure first = due.get(0);
        String where = first.inName() + (gatherFailedWith == null ? "" : " after its gather had failed");
        Throwable report = UnhandledReport.of(
                first.error, due.size() == 1 ? where : where + ", as were " + (due.size() - 1) + " more,");
        due.stream().limit(MAX_SHOWN).skip(1).forEach(failure -> report.addSuppressed(failure.error));
        errors.report(report, first.context());
    }

    private synchronized List<Failure> takeUnclaimed() {
        boolean isNeeded = isNeeded();
        List<Failure> due = failures;
        failures = new ArrayList<>(0);
        due.removeIf(failure -> !isNeeded
                || !failure.claimForReport()
                || !REPORTED.addUnlessSince(failure.error, Objects.hash(failure.name(), failure.context()), since));
        return due;
    }
}
