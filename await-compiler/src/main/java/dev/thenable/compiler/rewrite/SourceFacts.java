package dev.thenable.compiler.rewrite;

import java.util.Set;

/** What the rewriter needs to know that a class file does not say. */
public interface SourceFacts {
    /**
     * Whether the JVM lets the class being rewritten cast to this one. A variable may hold a type that its code can't
     * name, as with {@code var}. False is always safe, and costs an extra class.
     *
     * @param internalName such as {@code java/util/Map$Entry}, and never an array's
     */
    boolean mayCastTo(String internalName);

    /** Each line on which a method reference is passed as a body. javac compiles some of those to lambdas. */
    Set<Reference> methodReferenceBodies();

    /** A constructor's name is {@code <init>}. */
    record Reference(int line, String method) {}
}
