package dev.thenable.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.UnhandledRejectionException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Checks that each injected failure comes out exactly once, as an outcome or as a report. Any thread may use it. */
final class ErrorAccount {
    private final Set<Injected> unseen = ConcurrentHashMap.newKeySet();

    void expect(Injected failure) {
        unseen.add(failure);
    }

    /** Counts the failures that it carries too. */
    void seen(Throwable error, String how) {
        if (error instanceof Injected failure) {
            String before = failure.seenAs.getAndSet(how);
            failure.trial.check(before == null, "had a failure " + before + ", and also " + how);
            unseen.remove(failure);
        }
        if (error instanceof UnhandledRejectionException) {
            seen(error.getCause(), how + " as unhandled");
        }
        for (Throwable suppressed : error.getSuppressed()) {
            seen(suppressed, how + " as suppressed");
        }
    }

    /** For a report that a consumer may still follow. */
    void excuse(Injected failure) {
        unseen.remove(failure);
    }

    /** Waits, since a rejection is reported only after a second (E3). */
    void awaitAllSeen() {
        Ledger.eventually(() -> assertThat(unseen.stream().map(Injected::getMessage))
                .as("failures neither delivered nor reported")
                .isEmpty());
    }
}
