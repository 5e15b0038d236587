package dev.thenable.compiler;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;
import org.jspecify.annotations.Nullable;

/**
 * Who calls whom in one compilation. javac takes each type's tree apart before it analyses the next, so calls are noted
 * type by type, and followed at the end.
 */
final class CallGraph {
    /** A method, a constructor, a lambda, a method reference, or the instance initialisers of a class. */
    static final class Code {
        final Set<Call> calls = new HashSet<>();
    }

    /** The receiver is the declared type of the object whose class picks the method, and null if none does. */
    record Call(Element callee, @Nullable TypeElement receiver) {}

    private final Elements elements;
    private final Types types;
    private final Map<Element, Code> declared = new HashMap<>();
    private final Set<TypeElement> classes = new HashSet<>();
    private final Map<Element, List<Code>> lambdasByInterface = new HashMap<>();
    private final Map<Call, List<Code>> targets = new HashMap<>();

    CallGraph(ProcessingEnvironment javac) {
        this.elements = javac.getElementUtils();
        this.types = javac.getTypeUtils();
    }

    /** Notes the calls of a type, and passes each tree in it to the visitor, with the code that runs it. */
    void add(Source source, TreePath type, BiConsumer<TreePath, Code> visitor) {
        Map<Tree, Code> functions = new HashMap<>();
        Source.forEach(type, path -> {
            Tree tree = path.getLeaf();
            if (tree instanceof ClassTree || tree instanceof MethodTree) {
                functions.put(tree, declare(source.element(path)));
            } else if (tree instanceof LambdaExpressionTree || tree instanceof MemberReferenceTree) {
                Code lambda = new Code();
                functions.put(tree, lambda);
                if (source.type(path) instanceof DeclaredType implemented) {
                    lambdasByInterface
                            .computeIfAbsent(implemented.asElement(), unused -> new ArrayList<>())
                            .add(lambda);
                }
            }
            Code code = functions.get(tree);
            if (code == null && !isInStaticInitialiser(source, path)) {
                code = functions.get(Source.functionOf(path).getLeaf());
            }
            if (code != null) {
                code.calls.addAll(callsAt(source, path));
                visitor.accept(path, code);
            }
        });
    }

    private Code declare(@Nullable Element element) {
        Code code = new Code();
        if (element != null) {
            declared.put(element, code);
            if (element instanceof TypeElement type) {
                classes.add(type);
            } else if (element.getKind() == ElementKind.CONSTRUCTOR
                    && element.getEnclosingElement() instanceof TypeElement initialised) {
                code.calls.add(new Call(initialised, null));
            }
        }
        return code;
    }

    /** No call is known to run one. */
    private static boolean isInStaticInitialiser(Source source, TreePath path) {
        Tree function = Source.functionOf(path).getLeaf();
        if (!(function instanceof ClassTree)) {
            return false;
        }
        TreePath member = path;
        while (!member.getParentPath().getLeaf().equals(function)) {
            member = member.getParentPath();
        }
        Element field = member.getLeaf() instanceof VariableTree ? source.element(member) : null;
        return (member.getLeaf() instanceof BlockTree block && block.isStatic())
                || (field != null && field.getModifiers().contains(Modifier.STATIC));
    }

    /** The calls that this very tree makes. A resource of a {@code try} calls its {@code close}. */
    List<Call> callsAt(Source source, TreePath path) {
        List<Call> calls = new ArrayList<>();
        Element callee = path.getLeaf() instanceof MemberReferenceTree ? source.element(path) : source.callee(path);
        if (callee instanceof ExecutableElement method) {
            calls.add(new Call(method, receiverOf(source, path, method)));
        }
        if (Source.isResource(path) && classOf(source.type(path)) instanceof TypeElement resource) {
            methodsOf(resource, "close")
                    .filter(method -> method.getParameters().isEmpty())
                    .findFirst()
                    .ifPresent(close -> calls.add(new Call(close, resource)));
        }
        return calls;
    }

    private @Nullable TypeElement receiverOf(Source source, TreePath call, ExecutableElement method) {
        TreePath object = Source.objectOf(call);
        if (method.getKind() == ElementKind.CONSTRUCTOR
                || method.getModifiers().contains(Modifier.STATIC)
                || method.getModifiers().contains(Modifier.PRIVATE)
                || !(method.getEnclosingElement() instanceof TypeElement owner)
                || (object != null && isSuper(object.getLeaf()))) {
            return null;
        }
        if (object != null) {
            return classOf(source.type(object)) instanceof TypeElement type && isSubtype(type, owner) ? type : owner;
        }
        for (TreePath outer = call; outer != null; outer = outer.getParentPath()) {
            if (outer.getLeaf() instanceof ClassTree
                    && source.element(outer) instanceof TypeElement type
                    && isSubtype(type, owner)) {
                return type;
            }
        }
        return owner;
    }

    private static boolean isSuper(Tree object) {
        return (object instanceof IdentifierTree name && name.getName().contentEquals("super"))
                || (object instanceof MemberSelectTree select
                        && select.getIdentifier().contentEquals("super"));
    }

    /** Whether the compilation has the receiver's type, and so can be taken to have its implementations. */
    boolean seesAllTargetsOf(Call call) {
        return call.receiver == null || classes.contains(call.receiver);
    }

    /** The code that a call may run. For a method from elsewhere, that is code with no calls. */
    List<Code> targetsOf(Call call) {
        return targets.computeIfAbsent(call, this::findTargets);
    }

    private List<Code> findTargets(Call call) {
        TypeElement receiver = call.receiver;
        if (receiver == null || !(call.callee instanceof ExecutableElement method)) {
            return List.of(codeOf(call.callee));
        }
        // That some Runnable waits says nothing about this one.
        if (Library.isGeneralPurpose(receiver)) {
            return List.of();
        }
        List<Code> found = new ArrayList<>();
        for (TypeElement type : classes) {
            if (!type.getModifiers().contains(Modifier.ABSTRACT) && isSubtype(type, receiver)) {
                found.add(codeOf(implementationIn(type, method)));
            }
        }
        lambdasByInterface.forEach((implemented, lambdas) -> {
            if (implemented instanceof TypeElement type && classes.contains(type) && isSubtype(type, receiver)) {
                ExecutableElement inherited = implementationIn(type, method);
                found.addAll(
                        inherited.getModifiers().contains(Modifier.ABSTRACT) ? lambdas : List.of(codeOf(inherited)));
            }
        });
        return found.isEmpty() ? List.of(codeOf(method)) : found;
    }

    private ExecutableElement implementationIn(TypeElement type, ExecutableElement method) {
        ExecutableElement nearest = method;
        for (ExecutableElement member : methodsOf(type, method.getSimpleName()).toList()) {
            if (elements.overrides(member, nearest, type)) {
                nearest = member;
            }
        }
        return nearest;
    }

    private Stream<ExecutableElement> methodsOf(TypeElement type, CharSequence name) {
        return ElementFilter.methodsIn(elements.getAllMembers(type)).stream()
                .filter(method -> method.getSimpleName().contentEquals(name));
    }

    private Code codeOf(Element element) {
        return declared.computeIfAbsent(element, unused -> new Code());
    }

    private @Nullable Element classOf(@Nullable TypeMirror type) {
        return type instanceof DeclaredType || type instanceof TypeVariable
                ? types.asElement(types.erasure(type))
                : null;
    }

    private boolean isSubtype(TypeElement type, TypeElement parent) {
        return types.isSubtype(types.erasure(type.asType()), types.erasure(parent.asType()));
    }
}
