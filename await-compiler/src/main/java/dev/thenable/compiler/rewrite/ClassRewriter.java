package dev.thenable.compiler.rewrite;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Rewrites one class file (W1, W6). */
public final class ClassRewriter {
    /** Stored in each class. Later releases must run every format that an earlier one wrote. */
    private static final int FORMAT = 1;

    private static final int VERSION_OF_JAVA_0 = 44;

    private ClassRewriter() {}

    /**
     * Returns the class files to write, by internal name: helpers in the same package first, and the class itself last.
     * There are none for a class that has been rewritten already, or that is nested and has no bodies.
     */
    public static Map<String, byte[]> rewrite(
            byte[] classFile, SourceFacts facts, BiConsumer<Integer, String> warnAtLine) throws RewriteException {
        ClassNode type = read(classFile);
        if (isRewritten(type)) {
            return Map.of();
        }
        Holders holders = new Holders(type, facts);
        boolean hasBodies = BodyLambdas.rewriteAll(type, facts, holders);
        if (!hasBodies && type.nestHostClass != null) {
            return Map.of();
        }
        type.visitAnnotation(RuntimeNames.REWRITTEN, true).visit("value", FORMAT);
        Map<String, byte[]> files = new LinkedHashMap<>(holders.classFiles());
        byte[] rewritten = write(type);
        JitLimit.check(type, classFile, rewritten, warnAtLine);
        files.put(type.name, rewritten);
        return files;
    }

    private static ClassNode read(byte[] classFile) throws RewriteException {
        ClassReader reader;
        try {
            reader = new ClassReader(classFile);
        } catch (IllegalArgumentException unknownVersion) {
            int version = (classFile[6] & 0xFF) << 8 | (classFile[7] & 0xFF);
            throw new RewriteException(
                    RewriteException.NO_LINE,
                    "This await-compiler does not know class-file version " + version + " (Java "
                            + (version - VERSION_OF_JAVA_0) + "). Upgrade it, or compile with --release 25 or lower.");
        }
        ClassNode type = new ClassNode(Opcodes.ASM9);
        reader.accept(type, ClassReader.EXPAND_FRAMES);
        return type;
    }

    private static boolean isRewritten(ClassNode type) {
        List<AnnotationNode> annotations = type.visibleAnnotations == null ? List.of() : type.visibleAnnotations;
        return annotations.stream().anyMatch(annotation -> annotation.desc.equals(RuntimeNames.REWRITTEN));
    }

    private static byte[] write(ClassNode type) throws RewriteException {
        ClassWriter writer = new ClassWriter(0);
        // Widening long jumps can pass the budget that ASM sets for untrusted classes. This one comes from javac.
        writer.setComputeLimits(Integer.MAX_VALUE, Long.MAX_VALUE);
        try {
            type.accept(writer);
            return writer.toByteArray();
        } catch (MethodTooLargeException tooLarge) {
            List<MethodNode> named = new ArrayList<>(type.methods);
            named.removeIf(method -> !method.name.equals(tooLarge.getMethodName()));
            throw new RewriteException(
                    Instructions.firstLine(named.get(0)),
                    "As a state machine, this body passes the JVM's limit of 64 KB for a method. Move parts of it into"
                            + " methods that return async(...), and await those.");
        } catch (ClassTooLargeException tooLarge) {
            throw new RewriteException(
                    RewriteException.NO_LINE,
                    "With its state machines, this class passes the JVM's limit on constants. Split the class.");
        }
    }
}
