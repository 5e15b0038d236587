package dev.thenable.loop.internal.jfr;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Threshold;
import org.jspecify.annotations.Nullable;

@Name("dev.thenable.LongTurn")
@Label("Long Turn")
@Description("One pass of an event loop over its tasks, timers and channels took long")
@Threshold("20 ms")
final class LongTurnEvent extends LoopEvent {
    @Label("Tasks")
    long tasks;

    static @Nullable Object start() {
        var event = new LongTurnEvent();
        if (!event.isEnabled()) {
            return null;
        }
        event.begin();
        return event;
    }

    static void finish(Object started, String loop, long tasks) {
        var event = (LongTurnEvent) started;
        event.loop = loop;
        event.tasks = tasks;
        event.commit();
    }
}
