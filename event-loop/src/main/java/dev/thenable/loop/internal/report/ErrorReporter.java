package dev.thenable.loop.internal.report;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.jfr.Events;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.HeapRoom;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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

    /** For an error that the caller has just caught or made. */
    public void report(Throwable error) {
        HeapRoom.makeRoomFor(error);
        report(error, Context.ofThrower(error));
    }

    /** The handler runs once, in the context of the code that failed, even if a wrapper fails (D3). */
    public void report(Throwable error, @Nullable Context context) {
        if ((context == null && Context.running() == null) || !handledIn(context, error)) {
            handle(error);
        }
    }

    /** False if there was no room on the heap or the stack for that. */
    private boolean handledIn(@Nullable Context context, Throwable error) {
        Report report = null;
        try {
            report = new Report(error);
            report.runIn(Context.withOwner(context, Owner.ORDINARY));
        } catch (VirtualMachineError | LinkageError noRoom) {
            // The report matters more than its context.
        }
        return report != null && report.made;
    }

    private final class Report implements Runnable {
        private final Throwable error;
        boolean made;

        Report(Throwable error) {
            this.error = error;
        }

        void runIn(Context context) {
            try {
                context.run(this);
            } catch (Throwable wrapperFailed) {
                var unused = Context.ofThrower(wrapperFailed);
                context.withoutWrappers().run(this);
            }
        }

        @Override
        public void run() {
            if (!made) {
                made = true;
                handle(error);
            }
        }
    }

    private void handle(Throwable error) {
        try {
            Events.report(loopName, error);
            handler.accept(error);
        } catch (Throwable handlerError) {
            log(error);
            log(handlerError);
        }
    }

    /** While the JVM exits, logging libraries close their outputs in hooks of their own, and drop what comes later. */
    void log(Throwable error) {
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
        try {
            new FileOutputStream(ProcessBuilder.Redirect.DISCARD.file()).close();
            return true;
        } catch (IOException outOfDescriptors) {
            return false;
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
