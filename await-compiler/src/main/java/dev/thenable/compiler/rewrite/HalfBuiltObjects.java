package dev.thenable.compiler.rewrite;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * In {@code new Page(await(user))} the page is allocated before the wait, and the JVM lets nobody store it until it is
 * constructed. So a null stands in for it, and the real one is allocated once the arguments are ready. The first
 * {@code new} stays, and its object is dropped, so that the class is initialised when Java says.
 */
final class HalfBuiltObjects {
    private HalfBuiltObjects() {}

    static void moveBehindWaits(String owner, MethodNode method, List<Wait> waits) {
        Map<Label, TypeInsnNode> allocations = labelAllocations(method);
        Set<AbstractInsnNode> calls = new HashSet<>();
        waits.forEach(wait -> calls.add(wait.call()));
        Map<AbstractInsnNode, Snapshot> snapshots =
                Snapshot.before(each -> calls.contains(each) || isConstructorCall(each), owner, method);
        Set<AbstractInsnNode> moved = new HashSet<>();
        calls.stream()
                .flatMap(call -> Stream.ofNullable(snapshots.get(call)))
                .flatMap(snapshot -> Stream.concat(snapshot.locals().stream(), snapshot.stack().stream()))
                .filter(Label.class::isInstance)
                .forEach(label -> moved.add(allocations.get((Label) label)));
        int scratch = method.maxLocals;
        for (AbstractInsnNode each : method.instructions.toArray()) {
            Snapshot snapshot = snapshots.get(each);
            if (each instanceof FrameNode frame) {
                for (List<Object> types : List.of(frame.local, frame.stack)) {
                    types.replaceAll(
                            type -> type instanceof LabelNode label && moved.contains(Instructions.after(label))
                                    ? Opcodes.NULL
                                    : type);
                }
            } else if (snapshot != null && each instanceof MethodInsnNode call && isConstructorCall(call)) {
                int slots = Type.getArgumentsAndReturnSizes(call.desc) >> 2;
                Object receiver = snapshot.stack().get(snapshot.stack().size() - slots);
                if (receiver instanceof Label label && moved.contains(allocations.get(label))) {
                    method.instructions.insertBefore(call, allocateUnderArguments(call, scratch));
                    method.maxLocals = Math.max(method.maxLocals, scratch + slots);
                }
            }
        }
        for (AbstractInsnNode allocation : moved) {
            method.instructions.insert(allocation, new InsnNode(Opcodes.ACONST_NULL));
            method.instructions.insert(allocation, new InsnNode(Opcodes.POP));
        }
    }

    /** Gives each {@code new} a label, and finds it by any that it has. */
    private static Map<Label, TypeInsnNode> labelAllocations(MethodNode method) {
        Map<Label, TypeInsnNode> allocations = new HashMap<>();
        List<Label> labels = new ArrayList<>();
        for (AbstractInsnNode each : method.instructions.toArray()) {
            if (each instanceof LabelNode label) {
                labels.add(label.getLabel());
            } else if (each.getOpcode() == Opcodes.NEW) {
                LabelNode own = new LabelNode();
                method.instructions.insertBefore(each, own);
                labels.add(own.getLabel());
                labels.forEach(label -> allocations.put(label, (TypeInsnNode) each));
            }
            if (each.getOpcode() >= 0) {
                labels.clear();
            }
        }
        return allocations;
    }

    private static boolean isConstructorCall(AbstractInsnNode instruction) {
        return instruction instanceof MethodInsnNode call && call.name.equals("<init>");
    }

    /** javac follows each {@code new} with a {@code dup}, so there are two stand-ins under the arguments. */
    private static InsnList allocateUnderArguments(MethodInsnNode call, int scratch) {
        InsnList code = new InsnList();
        code.add(new InsnNode(Opcodes.POP2));
        code.add(new TypeInsnNode(Opcodes.NEW, call.owner));
        code.add(new InsnNode(Opcodes.DUP));
        int slot = scratch;
        for (Type argument : Type.getArgumentTypes(call.desc)) {
            code.insert(Instructions.store(argument, slot));
            code.add(Instructions.load(argument, slot));
            slot += argument.getSize();
        }
        return code;
    }
}
