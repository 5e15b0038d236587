package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.body.LiveBody;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/**
 * Adds the places where an error was awaited to the end of its stack trace (D5). Each place is added once, and only so
 * many in all, since one error may be thrown again and again, or be shared by many waiters.
 */
public final class AwaitTrail {
    private static final StackTraceElement HEADING = new StackTraceElement("async", "awaited", "innermost first", -1);
    private static final int MAX_FRAMES = 64;
    private static final int MAX_FRAMES_OF_ONE_AWAIT = 8;

    private AwaitTrail() {}

    /** From within the {@code await} that is about to throw it. A cancellation is routine, and nobody reads its trace. */
    public static void addCaller(Throwable error) {
        if (!(error instanceof CancellationException)) {
            try {
                add(
                        error,
                        StackWalker.getInstance()
                                .walk(frames -> ofOneAwait(frames.map(StackWalker.StackFrame::toStackTraceElement))));
            } catch (VirtualMachineError | LinkageError noRoom) {
                // The error matters more than its trail.
            }
        }
    }

    /** For the timeout that has stopped these promises, outermost first. */
    public static void addWaiting(Throwable error, List<Cell<?>> stopped) {
        for (int i = stopped.size() - 1; i >= 0; i--) {
            add(error, ofOneAwait(Arrays.stream(((LiveBody) stopped.get(i)).stack())));
        }
    }

    /** The program's own frames, from the call that waits down to where the library called the program. */
    private static List<StackTraceElement> ofOneAwait(Stream<StackTraceElement> stack) {
        return stack.dropWhile(Stacks::isPlumbing)
                .takeWhile(frame -> !Stacks.isLibrary(frame))
                .limit(MAX_FRAMES_OF_ONE_AWAIT)
                .map(frame -> new StackTraceElement(
                        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber()))
                .toList();
    }

    private static void add(Throwable error, List<StackTraceElement> place) {
        synchronized (error) {
            List<StackTraceElement> trace = new ArrayList<>(Arrays.asList(error.getStackTrace()));
            if (!trace.contains(HEADING)) {
                trace.add(HEADING);
            }
            List<StackTraceElement> trail = trace.subList(trace.indexOf(HEADING) + 1, trace.size());
            if (trail.size() + place.size() <= MAX_FRAMES && Collections.indexOfSubList(trail, place) < 0) {
                trace.addAll(place);
                error.setStackTrace(trace.toArray(StackTraceElement[]::new));
            }
        }
    }
}
