package dev.thenable.compiler;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CatchTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.WhileLoopTree;
import com.sun.source.util.TreePath;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a wait while the body holds a lock of {@code java.util.concurrent} (W3), and warns where it may hold one. A
 * lock is known by the text of the expression that gives it.
 */
final class HeldLocks {
    private static final String LOCK = "java.util.concurrent.locks.Lock";
    private static final String STAMPED = "java.util.concurrent.locks.StampedLock";
    private static final String REASON = ", because every body of the loop runs on one thread, so the lock would let"
            + " them all in, or block the loop. Unlock before waiting, or guard the code with AsyncSemaphore.withPermit.";
    private static final Set<Tree.Kind> JUMPS =
            Set.of(Tree.Kind.RETURN, Tree.Kind.THROW, Tree.Kind.BREAK, Tree.Kind.CONTINUE, Tree.Kind.YIELD);

    private final Source source;

    HeldLocks(Source source) {
        this.source = source;
    }

    void check(TreePath type) {
        Source.forEach(type, path -> {
            if (takes(path) && source.isInBody(path)) {
                follow(path);
            }
        });
    }

    private void follow(TreePath taking) {
        TreePath body = Source.functionOf(taking);
        List<TreePath> steps = Source.partsOf(body).stream()
                .dropWhile(part -> !part.getLeaf().equals(taking.getLeaf()))
                .skip(1)
                .filter(part -> source.isWait(part)
                        ? Source.isOwnCodeOf(body, part)
                        : (takes(part) || releases(part))
                                && Source.objectNameOf(part).equals(Source.objectNameOf(taking)))
                .toList();
        for (int i = 0; i < steps.size(); i++) {
            TreePath wait = steps.get(i);
            if (!source.isWait(wait)
                    || !leadsTo(taking, wait)
                    || steps.subList(0, i).stream().anyMatch(step -> !source.isWait(step) && leadsTo(step, wait))) {
                continue;
            }
            // With no release in sight, a method that the body called may have released it.
            boolean releasedLater = steps.subList(i, steps.size()).stream()
                    .filter(step -> !source.isWait(step))
                    .limit(1)
                    .anyMatch(this::releases);
            String lock = Source.objectNameOf(taking);
            if (releasedLater && surelyHolds(taking, wait)) {
                source.error(wait.getLeaf(), "A threadless body can't suspend while it holds " + lock + REASON);
            } else {
                source.warn(wait, "This body may still hold " + lock + ", and must not suspend if it does" + REASON);
            }
        }
    }

    private boolean takes(TreePath path) {
        return source.calls(path, LOCK, "lock", "lockInterruptibly", "tryLock")
                || source.calls(
                        path, STAMPED, "readLock", "writeLock", "readLockInterruptibly", "writeLockInterruptibly");
    }

    private boolean releases(TreePath path) {
        return source.calls(path, LOCK, "unlock") || source.calls(path, STAMPED, "unlock", "unlockRead", "unlockWrite");
    }

    /** False if the earlier step is in a branch that jumps away, or that runs only when the wait's does not. */
    private static boolean leadsTo(TreePath step, TreePath wait) {
        TreePath branch = step;
        for (; !Source.isWithin(wait, branch.getParentPath().getLeaf()); branch = branch.getParentPath()) {
            Tree outer = branch.getParentPath().getLeaf();
            if ((outer instanceof IfTree || outer instanceof CatchTree) && endsInJump(branch.getLeaf())) {
                return false;
            }
        }
        if (branch.getParentPath().getLeaf() instanceof IfTree choice) {
            Tree whenFailed = branchIf(false, step, choice);
            return choice.getCondition().equals(branch.getLeaf())
                    && (whenFailed == null || !Source.isWithin(wait, whenFailed));
        }
        if (branch.getParentPath().getLeaf() instanceof WhileLoopTree loop) {
            return !isNegated(step, loop.getCondition());
        }
        return !(branch.getLeaf() instanceof CaseTree other
                && (other.getStatements() == null || endsInJump(other.getStatements())));
    }

    private boolean surelyHolds(TreePath taking, TreePath wait) {
        TreePath statement = taking;
        while (!(statement.getLeaf() instanceof StatementTree)) {
            statement = statement.getParentPath();
        }
        boolean followsInBlock = Source.isWithin(wait, statement.getParentPath().getLeaf())
                && statement.getParentPath().getLeaf() instanceof BlockTree;
        if (!source.calls(taking, LOCK, "tryLock")) {
            return followsInBlock && taking.getParentPath().getLeaf().equals(statement.getLeaf());
        }
        if (!(statement.getLeaf() instanceof IfTree choice)) {
            return false;
        }
        Tree whenTaken = branchIf(true, taking, choice);
        return (whenTaken != null && Source.isWithin(wait, whenTaken))
                || (followsInBlock && endsInJump(branchIf(false, taking, choice)));
    }

    /** The branch that runs for this result of the call, if the condition is just the call or its negation. */
    private static @Nullable Tree branchIf(boolean result, TreePath call, IfTree choice) {
        boolean condition = result;
        TreePath outer = call.getParentPath();
        for (; !outer.getLeaf().equals(choice); outer = outer.getParentPath()) {
            if (outer.getLeaf().getKind() == Tree.Kind.LOGICAL_COMPLEMENT) {
                condition = !condition;
            } else if (!(outer.getLeaf() instanceof ParenthesizedTree)) {
                return null;
            }
        }
        return condition ? choice.getThenStatement() : choice.getElseStatement();
    }

    private static boolean isNegated(TreePath call, Tree condition) {
        return Source.isWithin(call, condition)
                && call.getParentPath().getLeaf().getKind() == Tree.Kind.LOGICAL_COMPLEMENT;
    }

    private static boolean endsInJump(@Nullable Tree statement) {
        return statement instanceof BlockTree block
                ? endsInJump(block.getStatements())
                : statement != null && JUMPS.contains(statement.getKind());
    }

    private static boolean endsInJump(List<? extends StatementTree> statements) {
        return !statements.isEmpty() && endsInJump(statements.get(statements.size() - 1));
    }
}
