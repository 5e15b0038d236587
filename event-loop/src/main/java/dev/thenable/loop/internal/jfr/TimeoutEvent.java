package dev.thenable.loop.internal.jfr;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

@Name("dev.thenable.Timeout")
@Label("Timeout")
@Description("A promise was given up at its time limit")
final class TimeoutEvent extends LoopEvent {
    @Label("Limit")
    @Timespan
    long limit;

    @Label("Message")
    @Nullable
    String message;

    static void emit(String loop, long limitNanos, Throwable error) {
        var event = new TimeoutEvent();
        event.loop = loop;
        event.limit = limitNanos;
        event.message = error.getMessage();
        event.commit();
    }
}
