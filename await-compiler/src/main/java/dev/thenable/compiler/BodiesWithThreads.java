package dev.thenable.compiler;

import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.SwitchExpressionTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.util.TreePath;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Warns of a body in a {@code @Threadless} type that is passed in a way that can't be rewritten (W7). */
final class BodiesWithThreads {
    private final Source source;

    BodiesWithThreads(Source source) {
        this.source = source;
    }

    void check(TreePath type) {
        Source.forEach(type, path -> {
            if (isValue(path) && source.isPassedAsBody(path)) {
                checkBody(path);
            }
        });
    }

    private void checkBody(TreePath body) {
        if (body.getLeaf() instanceof MemberReferenceTree reference) {
            source.warn(
                    body,
                    "A body that is a method reference keeps a thread. Write a lambda that calls "
                            + reference.getName() + ". If that method waits, make it return async(() -> ...), and"
                            + " await that in the lambda.");
        } else if (!(body.getLeaf() instanceof LambdaExpressionTree)) {
            source.warn(
                    body,
                    "This body keeps a thread, because only a lambda that is written in the call is rewritten. Write"
                            + " it here, or have the caller pass the promise of async(() -> ...) in place of a body.");
        } else if (isCastToSubtype(body)) {
            source.warn(body, "This body keeps a thread, because it is cast to another interface. Remove the cast.");
        }
    }

    private boolean isCastToSubtype(TreePath lambda) {
        TypeMirror type = source.type(lambda);
        ExecutableElement taker = source.receiverOf(lambda);
        if (type == null || type.getKind() != TypeKind.DECLARED || taker == null) {
            return false;
        }
        TypeMirror parameter =
                taker.getParameters().get(taker.getParameters().size() - 1).asType();
        return !Library.nameOf(type).equals(Library.nameOf(parameter));
    }

    /** Leaves out what only passes a value on, and the conditions, labels and types that such code has too. */
    private static boolean isValue(TreePath path) {
        Tree tree = path.getLeaf();
        Tree outer = path.getParentPath().getLeaf();
        if (!(tree instanceof ExpressionTree) || tree.getKind() == Tree.Kind.NULL_LITERAL || passesOn(tree)) {
            return false;
        }
        for (TreePath part = path; passesOn(outer) || outer instanceof CaseTree; ) {
            Tree inner = part.getLeaf();
            if ((outer instanceof ConditionalExpressionTree choice && inner.equals(choice.getCondition()))
                    || (outer instanceof TypeCastTree cast && inner.equals(cast.getType()))
                    || (outer instanceof SwitchExpressionTree choice && inner.equals(choice.getExpression()))
                    || (outer instanceof CaseTree arm && !inner.equals(arm.getBody()))) {
                return false;
            }
            part = part.getParentPath();
            outer = part.getParentPath().getLeaf();
        }
        return true;
    }

    private static boolean passesOn(Tree tree) {
        return tree instanceof ParenthesizedTree
                || tree instanceof TypeCastTree
                || tree instanceof ConditionalExpressionTree
                || tree instanceof SwitchExpressionTree;
    }
}
