package dev.thenable.loop.internal.jfr;

import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Threshold;
import org.jspecify.annotations.Nullable;

@Name("dev.thenable.SlowWork")
@Label("Slow Offloaded Work")
@Description("Work of blocking or compute took long, counting its time in the queue")
@Threshold("100 ms")
final class SlowWorkEvent extends LoopEvent {
    @Label("Kind")
    @Nullable
    String kind;

    @Label("Started At")
    @Nullable
    String startedAt;

    /** Turned into text only if the work is slow. */
    private transient StackWalker.@Nullable StackFrame caller;

    static @Nullable Object start(Class<?> api) {
        var event = new SlowWorkEvent();
        if (!event.isEnabled()) {
            return null;
        }
        event.caller = StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> isCaller(frame, api)).findFirst())
                .orElse(null);
        event.begin();
        return event;
    }

    private static boolean isCaller(StackWalker.StackFrame frame, Class<?> api) {
        String type = frame.getClassName();
        return !type.equals(api.getName()) && !(type.startsWith("dev.thenable.") && type.contains(".internal."));
    }

    static void finish(Object started, String loop, String kind) {
        var event = (SlowWorkEvent) started;
        event.end();
        if (event.shouldCommit()) {
            event.loop = loop;
            event.kind = kind;
            event.startedAt = event.caller == null ? null : event.caller.toString();
            event.commit();
        }
    }
}
