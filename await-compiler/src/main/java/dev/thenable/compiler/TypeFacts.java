package dev.thenable.compiler;

import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.PrimitiveTypeTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import dev.thenable.compiler.rewrite.SourceFacts;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import javax.lang.model.element.ExecutableElement;

/** What is kept of a top-level type's tree for the time when its classes are rewritten. */
final class TypeFacts implements SourceFacts {
    private final Casts casts;
    private final TreePath declaration;
    private final Set<Reference> references = new HashSet<>();

    /** javac places a message by a tree, and only one without parts is sure to be reported on its first line. */
    private final NavigableMap<Integer, TreePath> leafByLine = new TreeMap<>();

    TypeFacts(Source source, TreePath type, Casts casts) {
        this.casts = casts;
        this.declaration = type;
        Source.forEach(type, path -> {
            Tree tree = path.getLeaf();
            casts.meet(source.type(path));
            ExecutableElement callee = source.callee(path);
            if (callee != null) {
                casts.meet(callee.getReturnType());
                callee.getParameters().forEach(parameter -> casts.meet(parameter.asType()));
            }
            if (tree instanceof IdentifierTree || tree instanceof LiteralTree || tree instanceof PrimitiveTypeTree) {
                leafByLine.putIfAbsent(source.firstLine(tree), path);
            } else if (tree instanceof MemberReferenceTree reference && source.isPassedAsBody(path)) {
                IntStream.rangeClosed(source.firstLine(tree), source.lastLine(tree))
                        .forEach(line -> references.add(
                                new Reference(line, reference.getName().toString())));
            }
        });
    }

    @Override
    public boolean mayCastTo(String internalName) {
        return casts.allows(internalName.replace('/', '.'));
    }

    @Override
    public Set<Reference> methodReferenceBodies() {
        return references;
    }

    Tree treeAt(int line) {
        return pathAt(line).getLeaf();
    }

    TreePath pathAt(int line) {
        Map.Entry<Integer, TreePath> leaf = leafByLine.floorEntry(line);
        return leaf == null || leaf.getKey() == 0 ? declaration : leaf.getValue();
    }
}
