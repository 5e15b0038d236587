package dev.thenable.compiler;

import static java.util.Objects.requireNonNull;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.util.ElementFilter;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a body's call of a method or constructor of the same file that waits, itself or through others (W3). javac
 * analyses a file's top-level types one by one, so a call is kept until its callee is known to wait.
 */
final class WaitingMethods {
    private final Source source;

    /** Callers by callee. A class stands for its instance initialisers, which each of its constructors calls. */
    private final Map<Element, Set<Element>> callers = new HashMap<>();

    private final Set<Element> waiting = new HashSet<>();
    private final List<Call> callsInBodies = new ArrayList<>();

    private record Call(Tree tree, ExecutableElement callee) {}

    WaitingMethods(Source source) {
        this.source = source;
    }

    void add(TreePath type, boolean threadless) {
        Source.forEach(type, path -> {
            if (source.isWait(path)) {
                Element method = methodOf(path);
                if (method != null) {
                    markWaiting(method);
                }
            } else if (path.getLeaf() instanceof MethodTree
                    && source.element(path) instanceof ExecutableElement method
                    && method.getKind() == ElementKind.CONSTRUCTOR) {
                link(method, requireNonNull(method.getEnclosingElement()));
            } else if (path.getLeaf() instanceof TryTree attempt) {
                for (Tree resource : attempt.getResources()) {
                    TreePath place = new TreePath(path, resource);
                    addCall(place, closeOf(place), threadless);
                }
            } else {
                addCall(path, source.callee(path), threadless);
            }
        });
        for (Call call : callsInBodies) {
            if (waiting.contains(call.callee)) {
                source.error(call.tree, messageFor(call.callee));
            }
        }
        callsInBodies.removeIf(call -> waiting.contains(call.callee));
    }

    private @Nullable ExecutableElement closeOf(TreePath resource) {
        return ElementFilter.methodsIn(source.membersOf(source.type(resource))).stream()
                .filter(method -> method.getSimpleName().contentEquals("close")
                        && method.getParameters().isEmpty()
                        && !method.getModifiers().contains(Modifier.ABSTRACT))
                .findFirst()
                .orElse(null);
    }

    private void addCall(TreePath call, @Nullable ExecutableElement callee, boolean threadless) {
        if (callee == null) {
            return;
        }
        Element caller = methodOf(call);
        if (caller != null) {
            link(caller, callee);
        } else if (threadless && source.isBody(Source.functionOf(call))) {
            callsInBodies.add(new Call(call.getLeaf(), callee));
        }
    }

    /** Null in a lambda or a static initialiser, which no call is known to run. */
    private @Nullable Element methodOf(TreePath path) {
        TreePath function = Source.functionOf(path);
        if (function.getLeaf() instanceof LambdaExpressionTree) {
            return null;
        }
        TreePath member = path;
        while (!member.getParentPath().getLeaf().equals(function.getLeaf())) {
            member = member.getParentPath();
        }
        Element field = member.getLeaf() instanceof VariableTree ? source.element(member) : null;
        boolean isStatic = (member.getLeaf() instanceof BlockTree block && block.isStatic())
                || (field != null && field.getModifiers().contains(Modifier.STATIC));
        return isStatic ? null : source.element(function);
    }

    private void link(Element caller, Element callee) {
        callers.computeIfAbsent(callee, unused -> new HashSet<>()).add(caller);
        if (waiting.contains(callee)) {
            markWaiting(caller);
        }
    }

    private void markWaiting(Element method) {
        Deque<Element> found = new ArrayDeque<>(List.of(method));
        while (!found.isEmpty()) {
            Element next = found.remove();
            if (waiting.add(next)) {
                found.addAll(callers.getOrDefault(next, Set.of()));
            }
        }
    }

    private static String messageFor(ExecutableElement callee) {
        String rule = " waits, and a threadless body can suspend only in its own lambda. ";
        return callee.getKind() == ElementKind.CONSTRUCTOR
                ? "This constructor" + rule + "Await the value first, and pass it in."
                : callee.getSimpleName() + "()" + rule
                        + "Make the method return async(() -> ...), and await that here.";
    }
}
