package dev.thenable.compiler;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;

/** Warns of an assignment that reads shared state, waits, and then stores a result made from the old value. */
final class LostUpdates {
    private final Source source;

    LostUpdates(Source source) {
        this.source = source;
    }

    void check(TreePath type) {
        Source.forEach(type, path -> {
            if (path.getLeaf() instanceof CompoundAssignmentTree update) {
                checkUpdate(path, update.getVariable(), List.of(update.getVariable()));
            } else if (path.getLeaf() instanceof AssignmentTree update
                    && !(update.getExpression() instanceof ConditionalExpressionTree)) {
                List<Tree> readFirst = Source.partsOf(new TreePath(path, update.getExpression())).stream()
                        .takeWhile(part -> !source.isWait(part))
                        .map(TreePath::getLeaf)
                        .filter(part -> part instanceof IdentifierTree
                                || part instanceof MemberSelectTree
                                || part instanceof ArrayAccessTree)
                        .toList();
                checkUpdate(path, update.getVariable(), readFirst);
            }
        });
    }

    private void checkUpdate(TreePath update, Tree variable, List<Tree> readFirst) {
        TreePath function = Source.functionOf(update);
        String name = Source.nameOf(variable);
        if (Source.partsOf(update).stream().anyMatch(part -> source.isWait(part) && Source.isOwnCodeOf(function, part))
                && readFirst.stream().map(Source::nameOf).anyMatch(name::equals)
                && isShared(new TreePath(update, variable), function)) {
            source.warn(
                    update,
                    "This reads " + name + " before it waits, so it overwrites what other code stores there"
                            + " meanwhile. Await into a local variable first, and then update " + name + ".");
        }
    }

    private boolean isShared(TreePath target, TreePath function) {
        if (target.getLeaf() instanceof ArrayAccessTree element) {
            return !isMadeIn(function, new TreePath(target, element.getExpression()));
        } else if (target.getLeaf() instanceof MemberSelectTree field) {
            return !isMadeIn(function, new TreePath(target, field.getExpression()));
        }
        Element variable = source.element(target);
        return variable != null && variable.getKind() == ElementKind.FIELD;
    }

    private boolean isMadeIn(TreePath function, TreePath object) {
        Element variable = source.element(object);
        return variable != null
                && Source.partsOf(function).stream()
                        .anyMatch(part -> part.getLeaf() instanceof VariableTree local
                                && variable.equals(source.element(part))
                                && (local.getInitializer() instanceof NewClassTree
                                        || local.getInitializer() instanceof NewArrayTree));
    }
}
