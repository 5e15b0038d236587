package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.Instructions.mark;
import static dev.thenable.compiler.rewrite.RuntimeNames.onFrame;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Writes the code that suspends a body and the code that resumes it. Waits share that code for the locals that they
 * have in common, so that its size does not grow with waits times locals (W8).
 *
 * <p>The locals form a tree, in which the path from the root to a wait holds just that wait's locals. Suspending
 * follows the path up to the root. Resuming follows it down, and where paths part it goes by the position. Each path
 * stays apart from there on, which is how the verifier can tell the type of every local.
 */
final class SavedState {
    /** Up to here, comparisons take fewer bytes than a switch. */
    private static final int MAX_COMPARED_WAITS = 4;

    /**
     * One wait.
     *
     * @param begin code that runs on only if the body must suspend
     * @param end where the body goes on
     */
    record Stop(InsnList begin, List<SavedLocal> locals, String place, LabelNode end) {}

    /** Locals that the same waits have, after those of the nodes above. */
    private static final class Node {
        final List<SavedLocal> locals = new ArrayList<>();
        final List<Stop> stops = new ArrayList<>();
        final Map<SavedLocal, Node> children = new LinkedHashMap<>();
        final LabelNode save = new LabelNode();
    }

    private final InsnList begins = new InsnList();
    private final InsnList saves = new InsnList();
    private final InsnList restores = new InsnList();
    private final List<Object> typesOnEntry;
    private final int frame;
    private final int position;
    private final Holders holders;
    private int lastPosition;

    /** The frame is in the last slot of those types, and the position is kept in the next. */
    SavedState(List<Object> typesOnEntry, Holders holders) {
        this.typesOnEntry = typesOnEntry;
        this.frame = typesOnEntry.size() - 1;
        this.position = frame + 1;
        this.holders = holders;
    }

    /** The code jumps to the start if the body has yet to begin, and never runs off its own end. */
    InsnList write(List<Stop> stops, LabelNode start) {
        Node root = treeOf(stops);
        write(root, List.of());

        InsnList code = new InsnList();
        code.add(new VarInsnNode(Opcodes.ALOAD, frame));
        code.add(onFrame("position", "()I"));
        code.add(new InsnNode(Opcodes.DUP));
        code.add(new VarInsnNode(Opcodes.ISTORE, position));
        code.add(new JumpInsnNode(Opcodes.IFEQ, start));
        code.add(restores);
        code.add(begins);
        code.add(saves);
        code.add(new VarInsnNode(Opcodes.ALOAD, frame));
        code.add(new InsnNode(Opcodes.DUP_X2)); // under the position and the place
        code.add(new InsnNode(Opcodes.POP));
        code.add(onFrame("suspend", "(ILjava/lang/String;)Ljava/lang/Object;"));
        code.add(new InsnNode(Opcodes.ARETURN));
        return code;
    }

    /** The more waits have a local, the nearer it is to the root. */
    private static Node treeOf(List<Stop> stops) {
        Map<SavedLocal, Integer> uses = new HashMap<>();
        stops.forEach(stop -> stop.locals.forEach(local -> uses.merge(local, 1, Integer::sum)));
        Comparator<SavedLocal> commonFirst = Comparator.comparing(local -> -uses.getOrDefault(local, 0));
        Node root = new Node();
        for (Stop stop : stops) {
            Node node = root;
            for (SavedLocal local : stop.locals.stream().sorted(commonFirst).toList()) {
                node = node.children.computeIfAbsent(local, unused -> new Node());
            }
            node.stops.add(stop);
        }
        return root;
    }

    /** Gives the node's waits the next positions, and then those of each child in turn. */
    private void write(Node node, List<SavedLocal> above) {
        absorbOnlyChildren(node);
        List<SavedLocal> path = new ArrayList<>(above);
        InsnList save = new InsnList();
        for (SavedLocal local : node.locals) {
            int index = (int) path.stream()
                    .filter(other -> other.kept() && other.isReference() == local.isReference())
                    .count();
            save.insert(local.save(frame, index, holders)); // the highest first, so the frame's arrays grow once
            restores.add(local.restore(frame, index, holders));
            path.add(local);
        }
        writeStops(node, path);

        int childrenLeft = node.children.size();
        for (Map.Entry<SavedLocal, Node> each : node.children.entrySet()) {
            Node child = each.getValue();
            boolean isLast = --childrenLeft == 0;
            LabelNode nextChild = new LabelNode();
            if (!isLast) {
                jumpIfPosition(Opcodes.IF_ICMPGT, lastPosition + countStops(child), nextChild);
            }
            child.locals.add(each.getKey());
            write(child, path);
            if (!isLast) {
                mark(restores, nextChild, typesWhileRestoring(path));
                saves.add(new JumpInsnNode(Opcodes.GOTO, node.save));
            }
        }
        mark(saves, node.save, typesWith(path), Opcodes.INTEGER, "java/lang/String");
        if (save.size() == 0) {
            save.add(new InsnNode(Opcodes.NOP)); // two stack-map frames can't share an offset
        }
        saves.add(save);
    }

    private static void absorbOnlyChildren(Node node) {
        while (node.stops.isEmpty() && node.children.size() == 1) {
            Map.Entry<SavedLocal, Node> only =
                    node.children.entrySet().iterator().next();
            node.locals.add(only.getKey());
            node.stops.addAll(only.getValue().stops);
            node.children.clear();
            node.children.putAll(only.getValue().children);
        }
    }

    private static int countStops(Node node) {
        return node.stops.size()
                + node.children.values().stream()
                        .mapToInt(SavedState::countStops)
                        .sum();
    }

    private void writeStops(Node node, List<SavedLocal> path) {
        int first = lastPosition + 1;
        for (Stop stop : node.stops) {
            begins.add(stop.begin);
            begins.add(Instructions.constant(++lastPosition));
            begins.add(new LdcInsnNode(stop.place));
            begins.add(new JumpInsnNode(Opcodes.GOTO, node.save));
        }
        LabelNode[] ends = node.stops.stream().map(Stop::end).toArray(LabelNode[]::new);
        int compared = node.children.isEmpty() ? ends.length - 1 : ends.length;
        if (compared > MAX_COMPARED_WAITS) {
            LabelNode other = new LabelNode();
            restores.add(new VarInsnNode(Opcodes.ILOAD, position));
            restores.add(new TableSwitchInsnNode(first, lastPosition, other, ends));
            mark(restores, other, typesWhileRestoring(path));
        } else {
            for (int i = 0; i < compared; i++) {
                jumpIfPosition(Opcodes.IF_ICMPEQ, first + i, ends[i]);
            }
        }
        if (node.children.isEmpty()) {
            restores.add(new JumpInsnNode(Opcodes.GOTO, ends[ends.length - 1]));
        }
    }

    private void jumpIfPosition(int comparison, int value, LabelNode target) {
        restores.add(new VarInsnNode(Opcodes.ILOAD, position));
        restores.add(Instructions.constant(value));
        restores.add(new JumpInsnNode(comparison, target));
    }

    private List<Object> typesWhileRestoring(List<SavedLocal> path) {
        List<Object> types = new ArrayList<>(typesOnEntry);
        types.add(Opcodes.INTEGER);
        return withLocals(types, path);
    }

    /** The parameters are left out, since the body may have stored something else in their slots. */
    private List<Object> typesWith(List<SavedLocal> path) {
        List<Object> types = new ArrayList<>(typesOnEntry);
        types.subList(0, frame).replaceAll(type -> Opcodes.TOP);
        return withLocals(types, path);
    }

    private static List<Object> withLocals(List<Object> types, List<SavedLocal> locals) {
        for (SavedLocal local : locals) {
            while (types.size() <= local.slot()) {
                types.add(Opcodes.TOP);
            }
            types.set(local.slot(), local.frameType());
        }
        return types;
    }
}
