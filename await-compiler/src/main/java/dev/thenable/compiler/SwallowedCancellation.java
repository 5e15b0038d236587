package dev.thenable.compiler;

import com.sun.source.tree.BreakTree;
import com.sun.source.tree.CatchTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.SwitchTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.UnionTypeTree;
import com.sun.source.util.TreePath;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import javax.lang.model.element.ExecutableElement;
import org.jspecify.annotations.Nullable;

/** Warns of a body's loop that catches its own cancellation along with other errors, and goes round again. */
final class SwallowedCancellation {
    private static final String CANCELLATION = "java.util.concurrent.CancellationException";
    private static final Set<String> WIDER = Set.of(
            "java.lang.IllegalStateException",
            "java.lang.RuntimeException",
            "java.lang.Exception",
            "java.lang.Throwable");
    private static final Set<Tree.Kind> LOOPS =
            Set.of(Tree.Kind.WHILE_LOOP, Tree.Kind.DO_WHILE_LOOP, Tree.Kind.FOR_LOOP, Tree.Kind.ENHANCED_FOR_LOOP);

    private final Source source;
    private final Set<Tree> seen = new HashSet<>();

    SwallowedCancellation(Source source) {
        this.source = source;
    }

    void check(TreePath type) {
        Source.forEach(type, path -> {
            if (source.isWait(path) && source.isInBody(path)) {
                followCancellation(path);
            }
        });
    }

    private void followCancellation(TreePath wait) {
        for (TreePath path = wait; !(path.getLeaf() instanceof LambdaExpressionTree); path = path.getParentPath()) {
            TreePath parent = path.getParentPath();
            if (parent.getLeaf() instanceof TryTree attempt
                    && (attempt.getBlock().equals(path.getLeaf())
                            || attempt.getResources().contains(path.getLeaf()))) {
                for (CatchTree clause : attempt.getCatches()) {
                    TreePath handler = new TreePath(parent, clause);
                    List<String> caught = caughtBy(handler, clause);
                    if (caught.contains(CANCELLATION)) {
                        return;
                    }
                    if (caught.stream().anyMatch(WIDER::contains)) {
                        checkHandler(handler);
                        return;
                    }
                }
            }
        }
    }

    private List<String> caughtBy(TreePath handler, CatchTree clause) {
        Tree type = clause.getParameter().getType();
        List<? extends Tree> types = type instanceof UnionTypeTree union ? union.getTypeAlternatives() : List.of(type);
        return types.stream()
                .map(each -> Library.nameOf(source.type(new TreePath(handler, each))))
                .toList();
    }

    private void checkHandler(TreePath handler) {
        if (!seen.add(handler.getLeaf())) {
            return;
        }
        if (contains(handler, path -> path.getLeaf() instanceof ThrowTree)) {
            followCancellation(handler.getParentPath());
            return;
        }
        TreePath loop = enclosing(handler, tree -> LOOPS.contains(tree.getKind()));
        if (loop != null
                && !contains(handler, path -> leaves(path, loop.getLeaf()))
                && !contains(loop, this::asksIfCancelled)) {
            source.warn(
                    handler,
                    "This catches the body's CancellationException too, and the loop goes on, so cancelling"
                            + " can't stop it. Put catch (CancellationException e) { throw e; } before it.");
        }
    }

    private static boolean leaves(TreePath path, Tree loop) {
        if (path.getLeaf() instanceof BreakTree exit) {
            TreePath target = enclosing(path, tree -> LOOPS.contains(tree.getKind()) || tree instanceof SwitchTree);
            return exit.getLabel() != null
                    || (target != null && target.getLeaf().equals(loop));
        }
        return path.getLeaf() instanceof ReturnTree;
    }

    private boolean asksIfCancelled(TreePath path) {
        ExecutableElement callee = source.callee(path);
        return callee != null && callee.getSimpleName().contentEquals("isCancelled");
    }

    /** Looks no further than the body. */
    private static @Nullable TreePath enclosing(TreePath start, Predicate<Tree> test) {
        for (TreePath path = start; !(path.getLeaf() instanceof LambdaExpressionTree); path = path.getParentPath()) {
            if (test.test(path.getLeaf())) {
                return path;
            }
        }
        return null;
    }

    /** Leaves out the code of lambdas and classes within. */
    private static boolean contains(TreePath root, Predicate<TreePath> test) {
        TreePath function = Source.functionOf(root);
        return Source.partsOf(root).stream().anyMatch(part -> test.test(part) && Source.isOwnCodeOf(function, part));
    }
}
