package dev.thenable.compiler;

import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.SwitchExpressionTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.tree.YieldTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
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

    /** The tree and all within it, outermost first and then in the order written. */
    static List<TreePath> partsOf(TreePath root) {
        List<TreePath> parts = new ArrayList<>();
        forEach(root, parts::add);
        return parts;
    }

    static boolean isWithin(TreePath path, Tree outer) {
        return path.getLeaf().equals(outer) || (path.getParentPath() != null && isWithin(path.getParentPath(), outer));
    }

    /** False for the code of a lambda or a class within the function. */
    static boolean isOwnCodeOf(TreePath function, TreePath part) {
        return functionOf(part).getLeaf().equals(function.getLeaf());
    }

    static boolean isResource(TreePath path) {
        return path.getParentPath().getLeaf() instanceof TryTree attempt
                && attempt.getResources().contains(path.getLeaf());
    }

    /** What stands before the dot of a call, or before the colons of a method reference. */
    static @Nullable TreePath objectOf(TreePath call) {
        if (call.getLeaf() instanceof MemberReferenceTree reference) {
            return new TreePath(call, reference.getQualifierExpression());
        }
        return call.getLeaf() instanceof MethodInvocationTree invocation
                        && invocation.getMethodSelect() instanceof MemberSelectTree select
                ? new TreePath(new TreePath(call, select), select.getExpression())
                : null;
    }

    static String objectNameOf(TreePath call) {
        TreePath object = objectOf(call);
        return object == null ? "this" : nameOf(object.getLeaf());
    }

    /** An expression's text, which is the same with and without {@code this}. */
    static String nameOf(Tree expression) {
        String text = expression.toString();
        return text.startsWith("this.") ? text.substring("this.".length()) : text;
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

    /** Whether this calls, or refers to, one of these methods of the named type or of a subtype. */
    boolean calls(TreePath path, String type, String... names) {
        Element method = path.getLeaf() instanceof MemberReferenceTree ? element(path) : callee(path);
        return method != null
                && Stream.of(names).anyMatch(method.getSimpleName()::contentEquals)
                && method.getEnclosingElement() instanceof TypeElement owner
                && isSubtype(owner.asType(), type);
    }

    private boolean isSubtype(TypeMirror type, String name) {
        return Library.nameOf(type).equals(name)
                || (type.getKind() == TypeKind.DECLARED
                        && javac.getTypeUtils().directSupertypes(type).stream()
                                .anyMatch(parent -> isSubtype(parent, name)));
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

    /** Whether this is a threadless body's own code. */
    boolean isInBody(TreePath path) {
        return isBody(functionOf(path));
    }

    /** Whether this is an await, a join, an emit or a loop over awaitEach. */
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
        if (!isSuppressed(path)) {
            warn(path.getLeaf(), message);
        }
    }

    /** For a caller that asked {@link #isSuppressed} while the tree was whole. */
    void warn(Tree tree, String message) {
        trees.printMessage(Diagnostic.Kind.WARNING, "[thenable] " + message, tree, file);
    }

    boolean isSuppressed(TreePath path) {
        return suppressesWarnings(path) || (path.getParentPath() != null && isSuppressed(path.getParentPath()));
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
