package dev.thenable.compiler.rewrite;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Which local variables a wait must keep. Valid until the method's instructions change. */
final class Liveness {
    private final MethodNode method;
    private final InsnList code;

    /** For each instruction, the slots that it or a later one may read before they are written. */
    private final BitSet[] live;

    /** Slots that the method writes. The other parameters are passed anew at each resumption. */
    private final BitSet written = new BitSet();

    Liveness(MethodNode method) {
        this.method = method;
        this.code = method.instructions;
        this.live = new BitSet[code.size() + 1];
        Arrays.setAll(live, index -> new BitSet());
        for (boolean changed = true; changed; ) {
            changed = false;
            for (int index = code.size() - 1; index >= 0; index--) {
                BitSet before = liveBefore(index);
                changed |= !before.equals(live[index]);
                live[index] = before;
            }
        }
    }

    /** Those that are read later, and those that a debugger shows (W6). */
    BitSet keptAt(AbstractInsnNode wait) {
        int index = code.indexOf(wait);
        BitSet kept = (BitSet) live[index].clone();
        for (LocalVariableNode variable :
                method.localVariables == null ? List.<LocalVariableNode>of() : method.localVariables) {
            if (code.indexOf(variable.start) <= index && index < code.indexOf(variable.end)) {
                kept.set(variable.index);
            }
        }
        return kept;
    }

    boolean isWritten(int slot) {
        return written.get(slot);
    }

    private BitSet liveBefore(int index) {
        AbstractInsnNode instruction = code.get(index);
        int opcode = instruction.getOpcode();
        BitSet slots = new BitSet();
        boolean ends = opcode == Opcodes.GOTO
                || opcode == Opcodes.ATHROW
                || (opcode >= Opcodes.TABLESWITCH && opcode <= Opcodes.RETURN);
        if (!ends) {
            slots.or(live[index + 1]);
        }
        targetsOf(instruction).forEach(target -> slots.or(live[code.indexOf(target)]));
        if (instruction instanceof VarInsnNode access) {
            boolean reads = opcode <= Opcodes.ALOAD;
            slots.set(access.var, reads);
            written.set(access.var, !reads || written.get(access.var));
        } else if (instruction instanceof IincInsnNode increment) {
            slots.set(increment.var);
        }
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            if (code.indexOf(block.start) <= index && index < code.indexOf(block.end)) {
                slots.or(live[code.indexOf(block.handler)]);
            }
        }
        return slots;
    }

    private static List<AbstractInsnNode> targetsOf(AbstractInsnNode instruction) {
        List<AbstractInsnNode> targets = new ArrayList<>();
        if (instruction instanceof JumpInsnNode jump) {
            targets.add(jump.label);
        } else if (instruction instanceof TableSwitchInsnNode table) {
            targets.addAll(table.labels);
            targets.add(table.dflt);
        } else if (instruction instanceof LookupSwitchInsnNode lookup) {
            targets.addAll(lookup.labels);
            targets.add(lookup.dflt);
        }
        return targets;
    }
}
