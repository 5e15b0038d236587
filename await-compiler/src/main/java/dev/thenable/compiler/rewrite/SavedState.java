package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.RuntimeNames.onFrame;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Writes the code that puts one wait's values into the frame, and the code that takes them back. */
final class SavedState {
    final InsnList save = new InsnList();
    final InsnList restore = new InsnList();

    private final int frame;
    private final Holders holders;
    private int references;
    private int primitives;

    SavedState(int frame, Holders holders) {
        this.frame = frame;
        this.holders = holders;
    }

    /** A local that is not kept still gets a value, because later frames may say that it has one. */
    void local(Object frameType, int slot, boolean kept) {
        Type type = Instructions.typeOf(frameType);
        restore.add(kept && !Opcodes.NULL.equals(frameType) ? keep(type, slot) : zero(type));
        restore.add(Instructions.store(type, slot));
    }

    /** Saves a local, and returns the code that pushes its value again. */
    private InsnList keep(Type type, int local) {
        boolean isReference = type.getSort() >= Type.ARRAY;
        int slot = isReference ? references++ : primitives++;
        InsnList take = new InsnList();
        for (InsnList code : new InsnList[] {save, take}) {
            code.add(new VarInsnNode(Opcodes.ALOAD, frame));
            code.add(Instructions.constant(slot));
        }
        save.add(Instructions.load(type, local));
        if (isReference) {
            save.add(holders.wrap(type));
            save.add(onFrame("saveReference", "(ILjava/lang/Object;)V"));
            take.add(onFrame("takeReference", "(I)Ljava/lang/Object;"));
            take.add(holders.unwrap(type));
            return take;
        }
        take.add(onFrame("takeBits", "(I)J"));
        if (type.getSize() == 1) {
            take.add(new InsnNode(Opcodes.L2I));
        }
        if (type.getSort() == Type.FLOAT) {
            save.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "java/lang/Float", "floatToRawIntBits", "(F)I"));
            take.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "java/lang/Float", "intBitsToFloat", "(I)F"));
        } else if (type.getSort() == Type.DOUBLE) {
            save.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "java/lang/Double", "doubleToRawLongBits", "(D)J"));
            take.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "java/lang/Double", "longBitsToDouble", "(J)D"));
        }
        if (type.getSize() == 1) {
            save.add(new InsnNode(Opcodes.I2L));
        }
        save.add(onFrame("saveBits", "(IJ)V"));
        return take;
    }

    private static InsnList zero(Type type) {
        InsnList code = new InsnList();
        code.add(new InsnNode(
                switch (type.getSort()) {
                    case Type.INT -> Opcodes.ICONST_0;
                    case Type.LONG -> Opcodes.LCONST_0;
                    case Type.FLOAT -> Opcodes.FCONST_0;
                    case Type.DOUBLE -> Opcodes.DCONST_0;
                    default -> Opcodes.ACONST_NULL;
                }));
        return code;
    }
}
