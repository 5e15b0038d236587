package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.body.LiveBody;
import java.util.Arrays;

/** Describes what a loop waits for. It asks nothing of the loop, so it works from any thread on one that is stuck. */
public final class Dump {
    private Dump() {}

    public static String of(Loop loop) {
        StringBuilder text = new StringBuilder();
        for (LiveBody body : loop.bodies().snapshot()) {
            boolean running = body.isRunning();
            text.append(running ? "running body\n" : "suspended body\n");
            Arrays.stream(body.stack())
                    .dropWhile(frame -> !running && isParking(frame))
                    .forEach(frame -> text.append("\tat ").append(frame).append('\n'));
        }
        loop.timers().describe().forEach(line -> text.append(line).append('\n'));
        loop.channels().describe().forEach(line -> text.append(line).append('\n'));
        loop.outsideWaits().describe(loop.nanoTime()).forEach(line -> text.append(line).append('\n'));
        return text.toString();
    }

    private static boolean isParking(StackTraceElement frame) {
        return "java.base".equals(frame.getModuleName())
                || frame.getClassName().startsWith(LiveBody.class.getPackageName());
    }
}
