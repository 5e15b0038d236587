package dev.thenable.compiler.rewrite;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Which local variables a wait must keep. Valid until the method's instructions change. */
final class Liveness {
    private final MethodNode method;
    private final InsnList code;

    /** For each instruction, the slots that it or a later one may read before they are written. */
    private final BitSet[] live;

    /** Slots that the method writes. The other parameters are passed anew at each resumption. */
    private final BitSet written = new BitSet();

    /** For each instruction, the slots that may hold a reference which no earlier wait has cleared. */
    private final BitSet[] filled;

    /**
     * The locals at one wait.
     *
     * @param kept those that are read later, and those that a debugger shows (W6)
     * @param newlyDead the others that may still hold a reference, which the wait is to clear
     */
    record AtWait(BitSet kept, BitSet newlyDead) {}

    Liveness(MethodNode method, Set<AbstractInsnNode> waits) {
        this.method = method;
        this.code = method.instructions;
        this.live = new BitSet[code.size()];
        Arrays.setAll(live, index -> new BitSet());
        for (boolean changed = true; changed; ) {
            changed = false;
            for (int index = code.size() - 1; index >= 0; index--) {
                BitSet before = liveBefore(index);
                changed |= !before.equals(live[index]);
                live[index] = before;
            }
        }
        this.filled = new BitSet[code.size()];
        Arrays.setAll(filled, index -> new BitSet());
        filled[0].set(0, Type.getArgumentsAndReturnSizes(method.desc) >> 2);
        for (boolean changed = true; changed; ) {
            changed = false;
            for (int index = 0; index < code.size(); index++) {
                changed |= passOnFilled(index, waits.contains(code.get(index)));
            }
        }
    }

    AtWait at(AbstractInsnNode wait) {
        int index = code.indexOf(wait);
        BitSet kept = (BitSet) live[index].clone();
        for (LocalVariableNode variable :
                method.localVariables == null ? List.<LocalVariableNode>of() : method.localVariables) {
            if (code.indexOf(variable.start) <= index && index < code.indexOf(variable.end)) {
                kept.set(variable.index);
            }
        }
        BitSet newlyDead = (BitSet) filled[index].clone();
        newlyDead.andNot(kept);
        return new AtWait(kept, newlyDead);
    }

    boolean isWritten(int slot) {
        return written.get(slot);
    }

    /** Returns whether that was news to an instruction which may come next. */
    private boolean passOnFilled(int index, boolean isWait) {
        AbstractInsnNode instruction = code.get(index);
        BitSet slots = (BitSet) filled[index].clone();
        if (isWait) {
            slots.and(at(instruction).kept);
        } else if (instruction instanceof VarInsnNode store && store.getOpcode() == Opcodes.ASTORE) {
            slots.set(store.var);
        }
        boolean changed = false;
        for (AbstractInsnNode target : Stream.concat(targetsOf(instruction).stream(), handlersOf(index))
                .toList()) {
            BitSet there = filled[code.indexOf(target)];
            int known = there.cardinality();
            there.or(slots);
            changed |= there.cardinality() > known;
        }
        return changed;
    }

    private BitSet liveBefore(int index) {
        AbstractInsnNode instruction = code.get(index);
        int opcode = instruction.getOpcode();
        BitSet slots = new BitSet();
        targetsOf(instruction).forEach(target -> slots.or(live[code.indexOf(target)]));
        if (instruction instanceof VarInsnNode access) {
            boolean reads = opcode <= Opcodes.ALOAD;
            slots.set(access.var, reads);
            written.set(access.var, !reads || written.get(access.var));
        } else if (instruction instanceof IincInsnNode increment) {
            slots.set(increment.var);
        }
        handlersOf(index).forEach(handler -> slots.or(live[code.indexOf(handler)]));
        return slots;
    }

    private Stream<AbstractInsnNode> handlersOf(int index) {
        return method.tryCatchBlocks.stream()
                .filter(block -> code.indexOf(block.start) <= index && index < code.indexOf(block.end))
                .map(block -> block.handler);
    }

    /** What may run next, unless it throws. */
    private static List<AbstractInsnNode> targetsOf(AbstractInsnNode instruction) {
        List<AbstractInsnNode> targets = new ArrayList<>();
        int opcode = instruction.getOpcode();
        boolean ends = opcode == Opcodes.GOTO
                || opcode == Opcodes.ATHROW
                || (opcode >= Opcodes.TABLESWITCH && opcode <= Opcodes.RETURN);
        if (!ends && instruction.getNext() != null) {
            targets.add(instruction.getNext());
        }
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
