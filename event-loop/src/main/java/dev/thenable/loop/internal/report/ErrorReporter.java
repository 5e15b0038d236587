package dev.thenable.loop.internal.report;

import dev.thenable.loop.internal.support.HeapRoom;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;

/** Passes errors to a loop's handler, and never throws (E4). Any thread. */
public final class ErrorReporter {
    private final String heading;
    private volatile Consumer<Throwable> handler = this::log;

    public ErrorReporter(String loopName) {
        this.heading = "Unhandled error on event loop " + loopName;
        ExitHook.prepare();
    }

    public void setHandler(Consumer<Throwable> handler) {
        this.handler = handler;
    }

    public void report(Throwable error) {
        try {
            HeapRoom.makeRoomFor(error);
            handler.accept(error);
        } catch (Throwable handlerError) {
            log(error);
            log(handlerError);
        }
    }

    /** While the JVM exits, logging libraries close their outputs in hooks of their own, and drop what comes later. */
    private void log(Throwable error) {
        try {
            if (!ExitHook.isJvmExiting()) {
                System.getLogger("dev.thenable").log(Level.ERROR, heading, error);
                return;
            }
        } catch (Throwable loggingIsBroken) {
            // For good, if it was first used while the process had no file descriptor to spare.
        }
        print(error);
    }

    @SuppressWarnings("CatchAndPrintStackTrace")
    private void print(Throwable error) {
        try {
            System.err.println(heading);
            error.printStackTrace();
        } catch (Throwable ignored) {
            // There is nobody left to tell.
        }
    }
}
