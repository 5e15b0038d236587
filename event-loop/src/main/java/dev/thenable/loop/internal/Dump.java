package dev.thenable.loop.internal;

import java.util.Arrays;

/** Describes what a loop waits for. It asks nothing of the loop, so it works from any thread on one that is stuck. */
public final class Dump {
    private Dump() {}

    public static String of(Loop loop) {
        StringBuilder text = new StringBuilder();
        Thread holder = loop.turn.holder();
        for (Coroutine body : loop.bodies.snapshot()) {
            text.append(body.thread == holder ? "running body\n" : "suspended body\n");
            Arrays.stream(body.thread.getStackTrace())
                    .dropWhile(frame -> body.thread != holder && isParking(frame))
                    .forEach(frame -> text.append("\tat ").append(frame).append('\n'));
        }
        loop.timers.describe().forEach(line -> text.append(line).append('\n'));
        loop.readiness.describe().forEach(line -> text.append(line).append('\n'));
        return text.toString();
    }

    private static boolean isParking(StackTraceElement frame) {
        return "java.base".equals(frame.getModuleName())
                || frame.getClassName().startsWith(Dump.class.getPackageName());
    }
}
