package dev.thenable.loop.internal.jfr;

import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * The way to the JFR events (D4). Loading an event's class starts much of JFR, and fails without its module. So none
 * is touched until a recorder exists, and callers hold an event as a plain object. Any thread.
 *
 * <p>Recording never fails the code that it watches: with no heap or stack left, the event is lost.
 */
public final class Events {
    private static final boolean HAS_JFR = hasJfr();

    private Events() {}

    /** Loads this class, which a process that is out of memory or descriptors could not. */
    public static void prepare() {}

    private static boolean hasJfr() {
        try {
            var unused = FlightRecorder.isInitialized();
            return true;
        } catch (LinkageError noModule) {
            return false;
        }
    }

    private static boolean hasRecorder() {
        return HAS_JFR && FlightRecorder.isInitialized();
    }

    /** Null unless turns are being recorded. */
    public static @Nullable Object beginTurn() {
        try {
            return hasRecorder() ? LongTurnEvent.start() : null;
        } catch (VirtualMachineError | LinkageError lost) {
            return null;
        }
    }

    public static void endTurn(Object event, String loop, long tasks) {
        try {
            LongTurnEvent.finish(event, loop, tasks);
        } catch (VirtualMachineError | LinkageError lost) {
            // See above.
        }
    }

    /** On the thread that hands the work over, through a method of {@code api}. Null unless such work is being recorded. */
    public static @Nullable Object beginWork(Class<?> api) {
        try {
            return hasRecorder() ? SlowWorkEvent.start(api) : null;
        } catch (VirtualMachineError | LinkageError lost) {
            return null;
        }
    }

    public static void endWork(Object event, String loop, String kind) {
        try {
            SlowWorkEvent.finish(event, loop, kind);
        } catch (VirtualMachineError | LinkageError lost) {
            // See above.
        }
    }

    public static void stall(String loop, Thread holder, long thresholdNanos, StackTraceElement[] stack) {
        try {
            if (hasRecorder()) {
                StallEvent.emit(loop, holder, thresholdNanos, stack);
            }
        } catch (VirtualMachineError | LinkageError lost) {
            // See above.
        }
    }

    public static void report(String loop, Throwable error) {
        try {
            if (hasRecorder()) {
                ReportEvent.emit(loop, error);
            }
        } catch (Throwable lost) {
            // The error's own methods may throw anything.
        }
    }

    public static void timeout(String loop, long limitNanos, Throwable error) {
        try {
            if (hasRecorder()) {
                TimeoutEvent.emit(loop, limitNanos, error);
            }
        } catch (VirtualMachineError | LinkageError lost) {
            // See above.
        }
    }
}
