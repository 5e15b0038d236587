package dev.thenable.loop.internal.report;

import static dev.thenable.loop.internal.support.Fields.present;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lets a test see a loop's reports, whichever error handler the program sets before or meanwhile (K1). Any thread. */
public final class ReportTap {
    private final ErrorReporter errors;

    // Guarded by this. The handler is null until one is set or needed.
    private @Nullable Consumer<Throwable> handler;
    private @Nullable Consumer<Throwable> listener;

    public ReportTap(ErrorReporter errors) {
        this.errors = errors;
    }

    public synchronized void setHandler(Consumer<Throwable> handler) {
        this.handler = handler;
        connect();
    }

    /** From now on the listener gets each report, ahead of the handler. */
    public synchronized void setListener(Consumer<Throwable> listener) {
        this.listener = listener;
        if (handler == null) {
            handler = errors::log;
        }
        connect();
    }

    private void connect() {
        errors.setHandler(listener == null ? present(handler) : listener.andThen(present(handler)));
    }
}
