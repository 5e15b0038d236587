package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.RuntimeNames.OBJECT;

import java.util.LinkedHashMap;
import java.util.Map;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Gives a saved reference its type back. That takes a cast, which the JVM refuses for a class that the code has no
 * access to. It does not check the type of a field, so such a value is saved in a small class with one field.
 */
final class Holders {
    private final ClassNode user;
    private final SourceFacts facts;
    private final Map<Type, String> holders = new LinkedHashMap<>();

    Holders(ClassNode user, SourceFacts facts) {
        this.user = user;
        this.facts = facts;
    }

    /** Turns the value on the stack into what is saved. */
    InsnList wrap(Type type) {
        InsnList code = new InsnList();
        if (needsHolder(type)) {
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, holderOf(type), "hold", holdDescriptor(type)));
        }
        return code;
    }

    InsnList unwrap(Type type) {
        InsnList code = new InsnList();
        if (needsHolder(type)) {
            code.add(new TypeInsnNode(Opcodes.CHECKCAST, holderOf(type)));
            code.add(new FieldInsnNode(Opcodes.GETFIELD, holderOf(type), "value", type.getDescriptor()));
        } else if (!type.getInternalName().equals(OBJECT)) {
            code.add(new TypeInsnNode(Opcodes.CHECKCAST, type.getInternalName()));
        }
        return code;
    }

    private boolean needsHolder(Type type) {
        Type element = type.getSort() == Type.ARRAY ? type.getElementType() : type;
        return element.getSort() == Type.OBJECT && !facts.mayCastTo(element.getInternalName());
    }

    private String holderOf(Type type) {
        return holders.computeIfAbsent(type, unused -> user.name + "$$Holder" + holders.size());
    }

    private static String holdDescriptor(Type type) {
        return Type.getMethodDescriptor(Type.getObjectType(OBJECT), type);
    }

    Map<String, byte[]> classFiles() {
        Map<String, byte[]> files = new LinkedHashMap<>();
        holders.forEach((type, name) -> files.put(name, classFile(name, type)));
        return files;
    }

    private byte[] classFile(String name, Type type) {
        ClassWriter holder = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        holder.visit(user.version, Opcodes.ACC_FINAL | Opcodes.ACC_SYNTHETIC, name, null, OBJECT, null);
        holder.visitSource(user.sourceFile, null);
        holder.visitField(Opcodes.ACC_SYNTHETIC, "value", type.getDescriptor(), null, null);

        MethodVisitor constructor = holder.visitMethod(Opcodes.ACC_PRIVATE, "<init>", "()V", null, null);
        constructor.visitVarInsn(Opcodes.ALOAD, 0);
        constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, OBJECT, "<init>", "()V", false);
        constructor.visitInsn(Opcodes.RETURN);
        constructor.visitMaxs(0, 0);

        MethodVisitor hold = holder.visitMethod(Opcodes.ACC_STATIC, "hold", holdDescriptor(type), null, null);
        hold.visitTypeInsn(Opcodes.NEW, name);
        hold.visitInsn(Opcodes.DUP);
        hold.visitMethodInsn(Opcodes.INVOKESPECIAL, name, "<init>", "()V", false);
        hold.visitInsn(Opcodes.DUP);
        hold.visitVarInsn(Opcodes.ALOAD, 0);
        hold.visitFieldInsn(Opcodes.PUTFIELD, name, "value", type.getDescriptor());
        hold.visitInsn(Opcodes.ARETURN);
        hold.visitMaxs(0, 0);
        return holder.toByteArray();
    }
}
