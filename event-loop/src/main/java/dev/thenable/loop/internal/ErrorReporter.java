package dev.thenable.loop.internal;

import java.lang.System.Logger.Level;
import java.util.function.Consumer;

/** Passes errors to a loop's handler, and never throws (E4). Any thread. */
final class ErrorReporter {
    private final String loopName;
    private volatile Consumer<Throwable> handler = this::log;

    ErrorReporter(String loopName) {
        this.loopName = loopName;
    }

    void setHandler(Consumer<Throwable> handler) {
        this.handler = handler;
    }

    void report(Throwable error) {
        try {
            handler.accept(error);
        } catch (Throwable handlerError) {
            try {
                log(error);
                log(handlerError);
            } catch (Throwable ignored) {
                // Logging is broken too, so there is nobody left to tell.
            }
        }
    }

    private void log(Throwable error) {
        System.getLogger("dev.thenable").log(Level.ERROR, "Unhandled error on event loop " + loopName, error);
    }
}
