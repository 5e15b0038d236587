package dev.thenable.loop.internal.report;

import dev.thenable.loop.internal.support.HeapRoom;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;

/** Passes errors to a loop's handler, and never throws (E4). Any thread. */
public final class ErrorReporter {
    private static volatile boolean loggingIsSetUp;

    private final String loopName;
    private volatile Consumer<Throwable> handler = this::log;

    public ErrorReporter(String loopName) {
        this.loopName = loopName;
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
            if (!ExitHook.isJvmExiting() && (loggingIsSetUp || canOpenFiles())) {
                System.getLogger("dev.thenable").log(Level.ERROR, heading(), error);
                loggingIsSetUp = true;
                return;
            }
        } catch (Throwable loggingIsBroken) {
            // The report matters more than where it goes.
        }
        print(error);
    }

    private String heading() {
        return "Unhandled error on event loop " + loopName;
    }

    /** The JDK's logging reads its settings on first use. If it can't, it drops every record from then on, in silence. */
    private static boolean canOpenFiles() {
        File ofJdk = new File(System.getProperty("java.home"), "lib/modules");
        try {
            new FileInputStream(ofJdk).close();
            return true;
        } catch (IOException outOfDescriptors) {
            return !ofJdk.canRead();
        }
    }

    @SuppressWarnings("CatchAndPrintStackTrace")
    private void print(Throwable error) {
        try {
            System.err.println(heading());
            error.printStackTrace();
        } catch (Throwable ignored) {
            // There is nobody left to tell.
        }
    }
}
