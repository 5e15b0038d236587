package dev.thenable.compiler;

import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import org.jspecify.annotations.Nullable;

/** Warns of a lambda whose promise nobody waits for. */
final class PromiseChecks {
    /** By the method of {@code Promise} that ignores its handler's result. */
    private static final Map<String, String> FIXES = Map.of(
            "thenAccept", "Use then.",
            "catchAccept", "Use catchThen.",
            "andFinally", "Use finallyThen.",
            "tap", "Use then, and map its promise back to the value.",
            "tapError", "Use catchThen, and reject with the error afterwards.");

    private final Source source;
    private final Set<Tree> warned = new HashSet<>();

    PromiseChecks(Source source) {
        this.source = source;
    }

    void check(TreePath type) {
        Source.forEach(type, path -> {
            Tree tree = path.getLeaf();
            if (tree instanceof LambdaExpressionTree lambda) {
                TreePath code = new TreePath(path, lambda.getBody());
                checkDropped(path, source.callee(code));
                checkReturned(path, code);
            } else if (tree instanceof ExpressionStatementTree statement) {
                TreePath function = Source.functionOf(path);
                if (function.getLeaf() instanceof LambdaExpressionTree) {
                    checkDropped(function, source.callee(new TreePath(path, statement.getExpression())));
                }
            } else if (tree instanceof MemberReferenceTree
                    && source.element(path) instanceof ExecutableElement method) {
                checkDropped(path, method);
            } else if (tree instanceof ReturnTree exit && exit.getExpression() != null) {
                checkReturned(Source.functionOf(path), new TreePath(path, exit.getExpression()));
            }
        });
    }

    private void checkDropped(TreePath handler, @Nullable ExecutableElement maker) {
        ExecutableElement receiver = source.receiverOf(handler);
        if (receiver == null || maker == null || !Library.isPromise(maker.getReturnType()) || isLookedAfter(maker)) {
            return;
        }
        String fix = fixFor(receiver);
        if (fix != null && warned.add(handler.getLeaf())) {
            source.warn(
                    handler,
                    receiver.getSimpleName() + " drops the promise of " + maker.getSimpleName()
                            + "(), so nothing waits for it or cancels it. " + fix);
        }
    }

    /** A scope waits for what it owns, and a chain that ends in catchAccept was meant to run by itself. */
    private static boolean isLookedAfter(ExecutableElement maker) {
        return Library.ownerOf(maker).equals(Library.TASK_SCOPE) || Library.is(maker, Library.PROMISE, "catchAccept");
    }

    private @Nullable String fixFor(ExecutableElement receiver) {
        if (Library.is(receiver, Library.STREAM, "forEach")) {
            return "Use forEachThen.";
        }
        if (Set.of("forEach", "forEachOrdered")
                        .contains(receiver.getSimpleName().toString())
                && Library.isGeneralPurpose(receiver.getEnclosingElement())) {
            return "Await each in a for loop, or await Promise.mapConcurrent(items, limit, item -> ...).";
        }
        return Library.ownerOf(receiver).equals(Library.PROMISE)
                ? FIXES.get(receiver.getSimpleName().toString())
                : null;
    }

    /** {@code run} and {@code fork} wait for a promise that their body returns. */
    private void checkReturned(TreePath function, TreePath value) {
        if (Library.isPromise(source.type(value))
                && source.isBody(function)
                && Library.is(source.receiverOf(function), Library.ASYNC, "async", "scope")
                && !isUnwrapped(Source.wholeValue(function).getParentPath())) {
            source.warn(
                    value,
                    "This body returns a promise that it has not awaited, so it ends before that work does and"
                            + " gives a Promise<Promise<T>>. Return await(...) instead.");
        }
    }

    /** Whether the promise is awaited twice, at once or through the variable that it initialises. */
    private boolean isUnwrapped(TreePath call) {
        TreePath user = Source.wholeValue(call).getParentPath();
        Element variable = user.getLeaf() instanceof VariableTree ? source.element(user) : null;
        List<TreePath> uses = new ArrayList<>(List.of(call));
        if (variable != null) {
            Source.forEach(user.getParentPath(), path -> {
                if (path.getLeaf() instanceof IdentifierTree && variable.equals(source.element(path))) {
                    uses.add(path);
                }
            });
        }
        return uses.stream().anyMatch(this::isAwaitedTwice);
    }

    private boolean isAwaitedTwice(TreePath call) {
        return Library.is(source.receiverOf(call), Library.ASYNC, "await")
                && Library.is(source.receiverOf(Source.wholeValue(call).getParentPath()), Library.ASYNC, "await");
    }
}
