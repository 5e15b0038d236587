package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.support.Tally;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The stacks of one kind of thing in a dump, such as suspended bodies. Equal ones are shown once. For one thread. */
public final class Stacks {
    private static final int MAX_STACKS = 20;
    private static final int MAX_FRAMES = 64;

    private final String what;
    private final Tally<List<StackTraceElement>> stacks = new Tally<>();

    public Stacks(String what) {
        this.what = what;
    }

    public void add(StackTraceElement[] stack) {
        stacks.add(Arrays.asList(stack), 1);
    }

    /** The most common stacks in full, and the others by the one line at which they are. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        Tally<String> rest = new Tally<>();
        int shown = 0;
        for (Map.Entry<List<StackTraceElement>, Long> group : stacks.largestFirst()) {
            List<StackTraceElement> stack = group.getKey();
            if (shown++ < MAX_STACKS) {
                lines.add(Tally.times(group.getValue(), what));
                stack.stream().limit(MAX_FRAMES).forEach(frame -> lines.add("\tat " + frame));
                if (stack.size() > MAX_FRAMES) {
                    lines.add("\t... " + (stack.size() - MAX_FRAMES) + " more");
                }
            } else {
                rest.add(what + " at " + usersLine(stack), group.getValue());
            }
        }
        lines.addAll(rest.lines(what + " elsewhere"));
        return lines;
    }

    private static String usersLine(List<StackTraceElement> stack) {
        return stack.stream()
                .filter(frame -> !isPlumbing(frame))
                .findFirst()
                .map(StackTraceElement::toString)
                .orElse("no line of the program");
    }

    static boolean isPlumbing(StackTraceElement frame) {
        return "java.base".equals(frame.getModuleName()) || isLibrary(frame);
    }

    static boolean isLibrary(StackTraceElement frame) {
        String type = frame.getClassName();
        return type.equals(Async.class.getName())
                || type.equals(Promise.class.getName())
                || (type.startsWith("dev.thenable.") && type.contains(".internal."));
    }
}
