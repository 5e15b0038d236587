package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.body.BodyThread;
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
    private static final int MAX_BODIES = 8;

    private AwaitTrail() {}

    /** From within the {@code await} that is about to throw it. A cancellation is routine, and nobody reads its trace. */
    public static void addCaller(Throwable error) {
        if (!(error instanceof CancellationException)) {
            try {
                add(
                        error,
                        StackWalker.getInstance()
                                .walk(frames -> ofOneAwait(frames.map(StackWalker.StackFrame::toStackTraceElement))));
            } catch (RuntimeException | VirtualMachineError | LinkageError noTrail) {
                // The error's class may refuse a new trace, or there is no room. The error matters more than its trail.
            }
        }
    }

    /**
     * Where the bodies that a timeout waits on are suspended, innermost first. It asks before it withdraws, since a body
     * on another loop may then move on at once.
     */
    public static List<List<StackTraceElement>> placesBehind(Cell<?> timeout) {
        List<LiveBody> bodies = new ArrayList<>();
        for (Cell<?> each : Upstream.of(timeout)) {
            if (each instanceof LiveBody body && !body.isRunning()) {
                bodies.add(body);
            }
        }
        Collections.reverse(bodies);
        if (bodies.size() > MAX_BODIES) { // another thread's stack is slow to get, and the two ends tell the most
            bodies.subList(MAX_BODIES / 2, bodies.size() - MAX_BODIES / 2).clear();
        }
        return bodies.stream()
                .map(body -> ofOneAwait(Arrays.stream(stackOf(body))))
                .toList();
    }

    private static StackTraceElement[] stackOf(LiveBody body) {
        BodyThread thread = body.thread();
        return thread == null ? body.stack() : thread.stackForError();
    }

    /** The program's own frames, from the call that waits down to where the library called the program. */
    private static List<StackTraceElement> ofOneAwait(Stream<StackTraceElement> stack) {
        return stack.dropWhile(Stacks::isPlumbing)
                .takeWhile(frame -> !Stacks.isLibrary(frame))
                .filter(frame -> !isOfHiddenClass(frame))
                .limit(MAX_FRAMES_OF_ONE_AWAIT)
                .map(frame -> new StackTraceElement(
                        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber()))
                .toList();
    }

    /** Another thread's stack includes the classes that the JVM makes for lambdas. Only their names have a slash. */
    private static boolean isOfHiddenClass(StackTraceElement frame) {
        return frame.getClassName().contains("/");
    }

    public static void add(Throwable error, List<StackTraceElement> place) {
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
