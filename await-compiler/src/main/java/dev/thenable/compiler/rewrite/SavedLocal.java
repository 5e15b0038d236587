package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.RuntimeNames.onFrame;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * A local that a wait must give back, and the code that moves it into the frame and out again. One that is not kept
 * still gets a zero, because later stack-map frames may say that it has a value.
 */
record SavedLocal(int slot, Object frameType, boolean kept) {
    boolean isReference() {
        return type().getSort() >= Type.ARRAY;
    }

    private Type type() {
        return Instructions.typeOf(frameType);
    }

    /** The index counts the frame's references, or else its primitives. */
    InsnList save(int frame, int index, Holders holders) {
        if (!kept) {
            return new InsnList();
        }
        Type type = type();
        InsnList code = frameAndIndex(frame, index);
        code.add(Instructions.load(type, slot));
        if (isReference()) {
            code.add(holders.wrap(type));
            code.add(onFrame("saveReference", "(ILjava/lang/Object;)V"));
            return code;
        }
        if (type.getSort() == Type.FLOAT) {
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "java/lang/Float", "floatToRawIntBits", "(F)I"));
        } else if (type.getSort() == Type.DOUBLE) {
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "java/lang/Double", "doubleToRawLongBits", "(D)J"));
        }
        if (type.getSize() == 1) {
            code.add(new InsnNode(Opcodes.I2L));
        }
        code.add(onFrame("saveBits", "(IJ)V"));
        return code;
    }

    InsnList restore(int frame, int index, Holders holders) {
        InsnList code = kept ? take(frame, index, holders) : zero();
        code.add(Instructions.store(type(), slot));
        return code;
    }

    private InsnList take(int frame, int index, Holders holders) {
        Type type = type();
        InsnList code = frameAndIndex(frame, index);
        if (isReference()) {
            code.add(onFrame("takeReference", "(I)Ljava/lang/Object;"));
            code.add(holders.unwrap(type));
            return code;
        }
        code.add(onFrame("takeBits", "(I)J"));
        if (type.getSize() == 1) {
            code.add(new InsnNode(Opcodes.L2I));
        }
        if (type.getSort() == Type.FLOAT) {
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "java/lang/Float", "intBitsToFloat", "(I)F"));
        } else if (type.getSort() == Type.DOUBLE) {
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "java/lang/Double", "longBitsToDouble", "(J)D"));
        }
        return code;
    }

    private static InsnList frameAndIndex(int frame, int index) {
        InsnList code = new InsnList();
        code.add(new VarInsnNode(Opcodes.ALOAD, frame));
        code.add(Instructions.constant(index));
        return code;
    }

    private InsnList zero() {
        InsnList code = new InsnList();
        code.add(new InsnNode(
                switch (type().getSort()) {
                    case Type.INT -> Opcodes.ICONST_0;
                    case Type.LONG -> Opcodes.LCONST_0;
                    case Type.FLOAT -> Opcodes.FCONST_0;
                    case Type.DOUBLE -> Opcodes.DCONST_0;
                    default -> Opcodes.ACONST_NULL;
                }));
        return code;
    }
}
