package dev.thenable.loop.internal.jfr;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** What all the events share. The stack that commits one is the library's own, so it is left out. */
@Category("Thenable")
@StackTrace(false)
abstract class LoopEvent extends Event {
    private static final int MAX_FRAMES = 64;

    @Label("Event Loop")
    @Nullable
    String loop;

    /** JFR can attach only the committing thread's stack, so any other goes as text. */
    static String textOf(StackTraceElement[] stack) {
        return Arrays.stream(stack).limit(MAX_FRAMES).map(String::valueOf).collect(joining("\n"));
    }
}
