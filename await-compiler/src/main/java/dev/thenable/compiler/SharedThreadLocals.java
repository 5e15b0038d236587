package dev.thenable.compiler;

import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.util.TreePath;
import java.util.List;

/** Warns of a body that counts on a {@code ThreadLocal} to keep its value across a wait (W4). */
final class SharedThreadLocals {
    private static final String THREAD_LOCAL = "java.lang.ThreadLocal";

    private final Source source;

    SharedThreadLocals(Source source) {
        this.source = source;
    }

    void check(TreePath type) {
        List<TreePath> parts = Source.partsOf(type);
        if (parts.stream().anyMatch(part -> Library.is(source.callee(part), Library.ASYNC_LOCAL, "propagate"))) {
            return;
        }
        // One that nobody sets is a cache for each thread, which bodies may share.
        List<String> assigned = parts.stream()
                .filter(part -> source.calls(part, THREAD_LOCAL, "set"))
                .map(Source::objectNameOf)
                .distinct()
                .toList();
        for (String local : assigned) {
            parts.stream().filter(source::isBody).forEach(body -> checkBody(body, local));
        }
    }

    private void checkBody(TreePath body, String local) {
        TreePath setting = null;
        TreePath lastWait = null;
        for (TreePath part : Source.partsOf(body)) {
            if (!Source.isOwnCodeOf(body, part)) {
                continue;
            }
            if (source.isWait(part)) {
                if (setting != null) {
                    warn(setting, local);
                    return;
                }
                lastWait = part;
            } else if (source.calls(part, THREAD_LOCAL, "set", "remove", "get")
                    && Source.objectNameOf(part).equals(local)) {
                if (!source.calls(part, THREAD_LOCAL, "get")) {
                    setting = clears(part) ? null : part;
                    lastWait = null;
                } else if (lastWait != null && !isArgumentOf(lastWait, part)) {
                    warn(part, local);
                    return;
                }
            }
        }
    }

    private static boolean isArgumentOf(TreePath wait, TreePath part) {
        return wait.getLeaf() instanceof MethodInvocationTree && Source.isWithin(part, wait.getLeaf());
    }

    /** Whether it removes the value, sets null, or puts the old value back in {@code finally}. */
    private static boolean clears(TreePath write) {
        if (write.getLeaf() instanceof MethodInvocationTree call
                && call.getArguments().stream().allMatch(value -> value.getKind() == Tree.Kind.NULL_LITERAL)) {
            return true;
        }
        TreePath block = write.getParentPath().getParentPath();
        return block.getParentPath().getLeaf() instanceof TryTree attempt
                && block.getLeaf().equals(attempt.getFinallyBlock());
    }

    private void warn(TreePath use, String local) {
        source.warn(
                use,
                "Every threadless body of a loop shares its ThreadLocals, so after a wait " + local
                        + " may hold another body's value. Use an AsyncLocal, or keep the value in a local variable.");
    }
}
