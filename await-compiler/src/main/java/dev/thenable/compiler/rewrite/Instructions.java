package dev.thenable.compiler.rewrite;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Finding and making instructions. */
final class Instructions {
    private Instructions() {}

    /** Skips labels, lines and frames, like the next. */
    static @Nullable AbstractInsnNode after(@Nullable AbstractInsnNode start) {
        AbstractInsnNode next = start == null ? null : start.getNext();
        while (next != null && next.getOpcode() < 0) {
            next = next.getNext();
        }
        return next;
    }

    static @Nullable AbstractInsnNode before(@Nullable AbstractInsnNode start) {
        AbstractInsnNode previous = start == null ? null : start.getPrevious();
        while (previous != null && previous.getOpcode() < 0) {
            previous = previous.getPrevious();
        }
        return previous;
    }

    static boolean isCall(@Nullable AbstractInsnNode instruction, String owner, String name) {
        return instruction instanceof MethodInsnNode call && call.owner.equals(owner) && call.name.equals(name);
    }

    static int firstLine(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode number) {
                return number.line;
            }
        }
        return RewriteException.NO_LINE;
    }

    static int lineOf(AbstractInsnNode instruction) {
        for (AbstractInsnNode each = instruction; each != null; each = each.getPrevious()) {
            if (each instanceof LineNumberNode number) {
                return number.line;
            }
        }
        return RewriteException.NO_LINE;
    }

    /** Up to 32,767, which is more slots or positions than fit in a method. */
    static AbstractInsnNode constant(int value) {
        return value <= 5
                ? new InsnNode(Opcodes.ICONST_0 + value)
                : new IntInsnNode(value <= Byte.MAX_VALUE ? Opcodes.BIPUSH : Opcodes.SIPUSH, value);
    }

    static VarInsnNode load(Type type, int slot) {
        return new VarInsnNode(type.getOpcode(Opcodes.ILOAD), slot);
    }

    static VarInsnNode store(Type type, int slot) {
        return new VarInsnNode(type.getOpcode(Opcodes.ISTORE), slot);
    }

    /** Adds a jump's target, with the type in each slot there. A frame has only one entry for a long or a double. */
    static void mark(InsnList code, LabelNode label, List<Object> slots, Object... stack) {
        List<Object> locals = new ArrayList<>();
        for (int slot = 0; slot < slots.size(); slot += size(slots.get(slot))) {
            locals.add(slots.get(slot));
        }
        code.add(label);
        code.add(new FrameNode(Opcodes.F_NEW, locals.size(), locals.toArray(), stack.length, stack));
    }

    static Type typeOf(Object frameType) {
        if (Opcodes.INTEGER.equals(frameType)) {
            return Type.INT_TYPE;
        } else if (Opcodes.LONG.equals(frameType)) {
            return Type.LONG_TYPE;
        } else if (Opcodes.FLOAT.equals(frameType)) {
            return Type.FLOAT_TYPE;
        } else if (Opcodes.DOUBLE.equals(frameType)) {
            return Type.DOUBLE_TYPE;
        }
        return Type.getObjectType(frameType instanceof String name ? name : RuntimeNames.OBJECT);
    }

    static int size(Object frameType) {
        return Opcodes.LONG.equals(frameType) || Opcodes.DOUBLE.equals(frameType) ? 2 : 1;
    }
}
