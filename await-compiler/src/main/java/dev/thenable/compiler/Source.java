package dev.thenable.compiler;

import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.SwitchExpressionTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.tree.YieldTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.List;
import java.util.function.Consumer;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;
import javax.tools.Diagnostic;
import org.jspecify.annotations.Nullable;

/** One analysed source file: what its trees mean, and the messages about them. It may hold javac's errors too. */
final class Source {
    private final ProcessingEnvironment javac;
    private final Trees trees;
    private final CompilationUnitTree file;
    private boolean failed;

    Source(ProcessingEnvironment javac, CompilationUnitTree file) {
        this.javac = javac;
        this.trees = Trees.instance(javac);
        this.file = file;
    }

    /** Visits the tree and all within it, outermost first. */
    static void forEach(TreePath root, Consumer<TreePath> action) {
        action.accept(root);
        new TreePathScanner<@Nullable Void, @Nullable Void>() {
            @Override
            public @Nullable Void scan(@Nullable Tree tree, @Nullable Void unused) {
                if (tree != null) {
                    action.accept(new TreePath(getCurrentPath(), tree));
                }
                return super.scan(tree, null);
            }
        }.scan(root, null);
    }

    /** The nearest lambda, method or class around a tree. It is a class for the code of an initialiser. */
    static TreePath functionOf(TreePath path) {
        TreePath outer = path.getParentPath();
        while (!(outer.getLeaf() instanceof LambdaExpressionTree
                || outer.getLeaf() instanceof MethodTree
                || outer.getLeaf() instanceof ClassTree)) {
            outer = outer.getParentPath();
        }
        return outer;
    }

    /** The outermost expression that passes this one's value on as its own. */
    static TreePath wholeValue(TreePath path) {
        TreePath parent = path.getParentPath();
        Tree outer = parent.getLeaf();
        if (outer instanceof YieldTree || outer instanceof CaseTree) {
            while (parent != null && !(parent.getLeaf() instanceof SwitchExpressionTree)) {
                parent = parent.getParentPath();
            }
            return parent == null ? path : wholeValue(parent);
        }
        return outer instanceof ParenthesizedTree
                        || outer instanceof TypeCastTree
                        || outer instanceof ConditionalExpressionTree
                ? wholeValue(parent)
                : path;
    }

    CompilationUnitTree file() {
        return file;
    }

    @Nullable
    Element element(TreePath path) {
        return trees.getElement(path);
    }

    @Nullable
    TypeMirror type(TreePath path) {
        return trees.getTypeMirror(path);
    }

    /** The method or constructor that this tree calls, if it is a call. */
    @Nullable
    ExecutableElement callee(TreePath path) {
        return (path.getLeaf() instanceof MethodInvocationTree || path.getLeaf() instanceof NewClassTree)
                        && element(path) instanceof ExecutableElement callee
                ? callee
                : null;
    }

    /** The method or constructor to which this expression is an argument. */
    @Nullable
    ExecutableElement receiverOf(TreePath argument) {
        return callee(wholeValue(argument).getParentPath());
    }

    boolean isPassedAsBody(TreePath path) {
        TreePath value = wholeValue(path);
        return value.getParentPath().getLeaf() instanceof MethodInvocationTree call
                && Library.takesBody(callee(value.getParentPath()))
                && !call.getArguments().isEmpty()
                && call.getArguments().get(call.getArguments().size() - 1).equals(value.getLeaf());
    }

    boolean isBody(TreePath path) {
        return path.getLeaf() instanceof LambdaExpressionTree && isPassedAsBody(path);
    }

    /** Whether this is one of the four ways to wait (W3). */
    boolean isWait(TreePath path) {
        return path.getLeaf() instanceof EnhancedForLoopTree loop
                ? mayBeAwaitEach(path, loop.getExpression())
                : Library.waits(callee(path));
    }

    private boolean mayBeAwaitEach(TreePath parent, ExpressionTree items) {
        TreePath path = new TreePath(parent, items);
        if (items instanceof ParenthesizedTree parentheses) {
            return mayBeAwaitEach(path, parentheses.getExpression());
        } else if (items instanceof TypeCastTree cast) {
            return mayBeAwaitEach(path, cast.getExpression());
        } else if (items instanceof ConditionalExpressionTree choice) {
            return mayBeAwaitEach(path, choice.getTrueExpression())
                    || mayBeAwaitEach(path, choice.getFalseExpression());
        }
        return Library.is(callee(path), Library.STREAM, "awaitEach");
    }

    /** The members of a class or an interface, with those that it inherits. */
    List<? extends Element> membersOf(@Nullable TypeMirror type) {
        return type instanceof DeclaredType declared && declared.asElement() instanceof TypeElement element
                ? javac.getElementUtils().getAllMembers(element)
                : List.of();
    }

    /** Zero for a tree that javac made up. */
    int firstLine(Tree tree) {
        return lineAt(trees.getSourcePositions().getStartPosition(file, tree));
    }

    int lastLine(Tree tree) {
        return Math.max(firstLine(tree), lineAt(trees.getSourcePositions().getEndPosition(file, tree)));
    }

    /** Under {@code -g:none} javac keeps no lines. */
    private int lineAt(long position) {
        return position < 0 || file.getLineMap() == null
                ? 0
                : (int) file.getLineMap().getLineNumber(position);
    }

    void error(Tree tree, String message) {
        failed = true;
        trees.printMessage(Diagnostic.Kind.ERROR, message, tree, file);
    }

    boolean hasFailed() {
        return failed;
    }

    void warn(TreePath path, String message) {
        for (TreePath outer = path; outer != null; outer = outer.getParentPath()) {
            if (suppressesWarnings(outer)) {
                return;
            }
        }
        trees.printMessage(Diagnostic.Kind.WARNING, "[thenable] " + message, path.getLeaf(), file);
    }

    private boolean suppressesWarnings(TreePath path) {
        Tree tree = path.getLeaf();
        Element declared = tree instanceof ClassTree || tree instanceof MethodTree || tree instanceof VariableTree
                ? element(path)
                : null;
        SuppressWarnings suppressed = declared == null ? null : declared.getAnnotation(SuppressWarnings.class);
        return suppressed != null && List.of(suppressed.value()).contains("thenable");
    }
}
