package dev.thenable.loop.internal.jfr;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

@Name("dev.thenable.Stall")
@Label("Stall")
@Description("Code has held an event loop for longer than its stall threshold")
final class StallEvent extends LoopEvent {
    @Label("Holder")
    @Nullable
    Thread holder;

    @Label("Held For At Least")
    @Timespan
    long heldFor;

    @Label("Holder's Stack")
    @Nullable
    String stack;

    static void emit(String loop, Thread holder, long thresholdNanos, StackTraceElement[] stack) {
        var event = new StallEvent();
        if (event.isEnabled()) {
            event.loop = loop;
            event.holder = holder;
            event.heldFor = thresholdNanos;
            event.stack = textOf(stack);
            event.commit();
        }
    }
}
