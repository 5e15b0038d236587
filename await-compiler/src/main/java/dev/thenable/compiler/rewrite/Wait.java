package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.Instructions.after;
import static dev.thenable.compiler.rewrite.Instructions.before;
import static dev.thenable.compiler.rewrite.Instructions.isCall;
import static dev.thenable.compiler.rewrite.RuntimeNames.onFrame;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** A call at which a body suspends (W3), and the two calls on its frame that take the call's place. */
record Wait(Kind kind, AbstractInsnNode call) {
    enum Kind {
        AWAIT(1),
        JOIN(1),
        EMIT(2),
        /** Leaves its operand, the iterator, on the stack for the end of the wait. */
        HAS_NEXT(0);

        /** How many references beginning the wait takes off the stack. */
        final int operands;

        Kind(int operands) {
            this.operands = operands;
        }
    }

    /** Writes {@code await(stage)} out as the {@code await(Promise.from(stage))} that it is short for. */
    static void spellOutStages(MethodNode method) {
        String ofStage = "(Ljava/util/concurrent/CompletionStage;)";
        String promise = "L" + RuntimeNames.PROMISE + ";";
        for (AbstractInsnNode each : method.instructions.toArray()) {
            if (isCall(each, RuntimeNames.ASYNC, "await")
                    && each instanceof MethodInsnNode call
                    && call.desc.startsWith(ofStage)) {
                method.instructions.insertBefore(
                        call,
                        new MethodInsnNode(
                                Opcodes.INVOKESTATIC, RuntimeNames.PROMISE, "from", ofStage + promise, true));
                call.desc = "(" + promise + ")Ljava/lang/Object;";
            }
        }
    }

    static List<Wait> findAll(MethodNode method) {
        List<Wait> waits = new ArrayList<>();
        // An Iterable may come from awaitEach() by way of a variable or a conditional. The frame tells at run time.
        boolean readsStream = Arrays.stream(method.instructions.toArray())
                .anyMatch(each -> isCall(each, RuntimeNames.STREAM, "awaitEach"));
        Map<Integer, Boolean> mayAwait = new HashMap<>();
        for (AbstractInsnNode each : method.instructions) {
            if (isCall(each, RuntimeNames.ASYNC, "await")) {
                waits.add(new Wait(Kind.AWAIT, each));
            } else if (isCall(each, RuntimeNames.PROMISE, "join")) {
                waits.add(new Wait(Kind.JOIN, each));
            } else if (isCall(each, RuntimeNames.EMITTER, "emit")) {
                waits.add(new Wait(Kind.EMIT, each));
            } else if (each instanceof VarInsnNode store && store.getOpcode() == Opcodes.ASTORE) {
                mayAwait.put(store.var, readsStream && isCall(before(store), "java/lang/Iterable", "iterator"));
            } else if (isCall(each, "java/util/Iterator", "hasNext")
                    && before(each) instanceof VarInsnNode load
                    && mayAwait.getOrDefault(load.var, false)
                    && !holdsMonitor(method, each)) {
                waits.add(new Wait(Kind.HAS_NEXT, each));
            }
        }
        return waits;
    }

    /** javac guards a {@code synchronized} block with a handler that stores the error, loads the lock and lets it go. */
    private static boolean holdsMonitor(MethodNode method, AbstractInsnNode instruction) {
        InsnList code = method.instructions;
        int index = code.indexOf(instruction);
        return method.tryCatchBlocks.stream()
                .filter(block -> code.indexOf(block.start) <= index && index < code.indexOf(block.end))
                .anyMatch(block -> after(after(after(block.handler))) instanceof InsnNode third
                        && third.getOpcode() == Opcodes.MONITOREXIT);
    }

    /** Leaves whether to suspend. What was on the stack is in the locals just below {@code endOfStack}. */
    InsnList begin(int frame, int endOfStack) {
        InsnList code = new InsnList();
        code.add(new VarInsnNode(Opcodes.ALOAD, frame));
        if (kind == Kind.EMIT) {
            code.add(new VarInsnNode(Opcodes.ALOAD, endOfStack - 2));
        }
        code.add(new VarInsnNode(Opcodes.ALOAD, endOfStack - 1));
        code.add(
                switch (kind) {
                    case AWAIT, JOIN -> onFrame("beginAwait", "(L" + RuntimeNames.PROMISE + ";)Z");
                    case HAS_NEXT -> onFrame("beginHasNext", "(Ljava/util/Iterator;)Z");
                    case EMIT -> onFrame("beginEmit", "(Ljava/lang/Object;Ljava/lang/Object;)Z");
                });
        return code;
    }

    /** Leaves what the call would have. */
    InsnList end(int frame) {
        InsnList code = new InsnList();
        code.add(new VarInsnNode(Opcodes.ALOAD, frame));
        if (kind == Kind.HAS_NEXT) {
            code.add(new InsnNode(Opcodes.SWAP));
            code.add(onFrame("endHasNext", "(Ljava/util/Iterator;)Z"));
            return code;
        }
        code.add(onFrame(kind == Kind.JOIN ? "endJoin" : "endAwait", "()Ljava/lang/Object;"));
        if (kind == Kind.EMIT) {
            code.add(new InsnNode(Opcodes.POP));
        }
        return code;
    }
}
