package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.body.LiveBody;
import dev.thenable.loop.internal.support.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Describes what a loop waits for. It asks nothing of the loop, so it works from any thread on one that is stuck. */
public final class Dump {
    private static final Pattern LINE_BREAK = Pattern.compile("\\R");

    /** A thread that is doing offloaded work, or a part of it. */
    public record Worker(Thread thread, String kind, Object work) {}

    private static volatile Function<Loop, List<Worker>> workers = loop -> List.of();

    private Dump() {}

    /** Called once, before any work is offloaded. The loop itself knows no such work. */
    public static void findWorkersWith(Function<Loop, List<Worker>> finder) {
        workers = finder;
    }

    public static String of(Loop loop) {
        List<String> lines = new ArrayList<>();
        lines.addAll(bodies(loop));
        lines.addAll(offloadedWork(loop));
        lines.addAll(loop.timers().describe());
        lines.addAll(loop.channels().describe());
        lines.addAll(loop.outsideWaits().describe(loop.nanoTime()));
        StringBuilder text = new StringBuilder();
        lines.forEach(
                line -> text.append(LINE_BREAK.matcher(line).replaceAll(" ")).append('\n'));
        return text.toString();
    }

    private static List<String> bodies(Loop loop) {
        Stacks running = new Stacks("running body");
        Stacks suspended = new Stacks("suspended body");
        for (LiveBody body : loop.bodies().snapshot()) {
            if (body.isRunning()) {
                running.add(body.stack());
            } else {
                suspended.add(withoutParking(body.stack()));
            }
        }
        List<String> lines = new ArrayList<>(running.lines());
        lines.addAll(suspended.lines());
        return lines;
    }

    private static StackTraceElement[] withoutParking(StackTraceElement[] stack) {
        int first = 0;
        while (first < stack.length && isParking(stack[first])) {
            first++;
        }
        return Arrays.copyOfRange(stack, first, stack.length);
    }

    private static boolean isParking(StackTraceElement frame) {
        return "java.base".equals(frame.getModuleName())
                || frame.getClassName().startsWith(LiveBody.class.getPackageName());
    }

    /** What no thread is doing is queued, so the work itself keeps no count of that. */
    private static List<String> offloadedWork(Loop loop) {
        int unfinished = loop.holds().offloaded();
        Map<String, Stacks> kinds = new TreeMap<>();
        Set<Object> begun = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Worker worker : workers.apply(loop)) {
            begun.add(worker.work());
            kinds.computeIfAbsent(worker.kind(), kind -> new Stacks("running " + kind + " work"))
                    .add(worker.thread().getStackTrace());
        }
        List<String> lines = new ArrayList<>();
        kinds.values().forEach(stacks -> lines.addAll(stacks.lines()));
        if (unfinished > begun.size()) {
            lines.add(Tally.times(unfinished - begun.size(), "queued blocking or compute work"));
        }
        return lines;
    }
}
