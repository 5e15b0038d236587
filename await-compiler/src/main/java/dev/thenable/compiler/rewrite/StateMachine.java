package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.RuntimeNames.FRAME;
import static dev.thenable.compiler.rewrite.RuntimeNames.onFrame;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Turns one lambda's method into a state machine, in place:
 *
 * <pre>
 *           switch (frame.position()) { case 1: goto restore1; default: goto start; }
 * begin1:   if (!frame.beginAwait(promise)) goto end1;
 *           save the stack and the locals; return frame.suspend(1, place);
 * restore1: take them back; goto end1;
 * start:    the user's code, in which the await has become:
 *           goto begin1;
 * end1:     frame.endAwait()
 * </pre>
 *
 * All branching that is not the user's stands before the first line number, so coverage tools leave it out (W6).
 */
final class StateMachine {
    /** The frame, a slot's number and a long, above the user's operands. */
    private static final int EXTRA_STACK = 4;

    private final ClassNode owner;
    private final MethodNode method;
    private final Holders holders;
    private final List<Wait> waits;

    /** The types of the receiver and the lambda's own parameters. The frame is passed in the slot after them. */
    private final List<Object> parameters;

    /** The slot that the frame is moved to, beyond the user's. Two scratch slots follow it. */
    private final int frame;

    private final InsnList prologue = new InsnList();

    StateMachine(ClassNode owner, MethodNode method, Holders holders) {
        this.owner = owner;
        this.method = method;
        this.holders = holders;
        this.waits = Wait.findAll(method);
        this.parameters = new AnalyzerAdapter(owner.name, method.access, method.name, method.desc, null).locals;
        HalfBuiltObjects.moveBehindWaits(owner.name, method, waits);
        this.frame = Math.max(method.maxLocals, parameters.size() + 1);
    }

    private record Point(Wait at, Snapshot types, BitSet kept) {}

    void build(String descriptor) {
        Set<AbstractInsnNode> calls = waits.stream().map(Wait::call).collect(Collectors.toSet());
        Map<AbstractInsnNode, Snapshot> snapshots = Snapshot.before(calls::contains, owner.name, method);
        Liveness liveness = new Liveness(method);
        List<Point> points = waits.stream()
                .filter(wait -> snapshots.containsKey(wait.call()))
                .map(wait -> new Point(
                        wait, Objects.requireNonNull(snapshots.get(wait.call())), liveness.keptAt(wait.call())))
                .toList();
        for (AbstractInsnNode each : method.instructions.toArray()) {
            if (each.getOpcode() == Opcodes.RETURN) {
                method.instructions.insertBefore(each, new InsnNode(Opcodes.ACONST_NULL));
                method.instructions.set(each, new InsnNode(Opcodes.ARETURN));
            } else if (each instanceof FrameNode types && !points.isEmpty()) {
                addFrameSlot(types);
            }
        }
        if (!points.isEmpty()) {
            addDispatch(points, liveness);
        }
        method.desc = descriptor;
        method.signature = null;
        method.parameters = null;
        method.visibleParameterAnnotations = method.invisibleParameterAnnotations = null;
        method.maxLocals = frame + 3;
        method.maxStack += EXTRA_STACK;
    }

    private void addFrameSlot(FrameNode types) {
        for (int slots = types.local.stream().mapToInt(Instructions::size).sum(); slots < frame; slots++) {
            types.local.add(Opcodes.TOP);
        }
        types.local.add(FRAME);
    }

    private void addDispatch(List<Point> points, Liveness liveness) {
        LabelNode start = new LabelNode();
        LabelNode[] restores = points.stream().map(point -> new LabelNode()).toArray(LabelNode[]::new);
        prologue.add(new VarInsnNode(Opcodes.ALOAD, parameters.size()));
        prologue.add(new InsnNode(Opcodes.DUP));
        prologue.add(new VarInsnNode(Opcodes.ASTORE, frame));
        prologue.add(onFrame("position", "()I"));
        prologue.add(new TableSwitchInsnNode(1, restores.length, start, restores));
        for (int i = 0; i < restores.length; i++) {
            split(points.get(i), i + 1, restores[i], liveness);
        }
        mark(prologue, start, parameters, List.of());
        prologue.add(new InsnNode(Opcodes.NOP)); // the user's first instruction may have a frame of its own
        method.instructions.insert(prologue);
    }

    private void split(Point point, int position, LabelNode restore, Liveness liveness) {
        Wait wait = point.at;
        List<Object> locals = point.types.locals();
        List<Object> stack = point.types.stack();
        List<Object> stackBelow = stack.subList(0, stack.size() - wait.kind().operands);
        SavedState state = saveAndRestore(point, stackBelow, liveness);
        LabelNode begin = new LabelNode();
        LabelNode end = new LabelNode();

        mark(prologue, begin, locals, stack);
        prologue.add(wait.begin(frame, frame + 1));
        prologue.add(new JumpInsnNode(Opcodes.IFEQ, end));
        prologue.add(state.save);
        prologue.add(new VarInsnNode(Opcodes.ALOAD, frame));
        prologue.add(Instructions.constant(position));
        prologue.add(new LdcInsnNode(placeOf(wait)));
        prologue.add(onFrame("suspend", "(ILjava/lang/String;)Ljava/lang/Object;"));
        prologue.add(new InsnNode(Opcodes.ARETURN));

        mark(prologue, restore, parameters, List.of());
        prologue.add(state.restore);
        prologue.add(new JumpInsnNode(Opcodes.GOTO, end));

        InsnList inPlace = new InsnList();
        inPlace.add(new JumpInsnNode(Opcodes.GOTO, begin));
        mark(inPlace, end, locals, stackBelow);
        inPlace.add(wait.end(frame));
        method.instructions.insert(wait.call(), inPlace);
        method.instructions.remove(wait.call());
    }

    private SavedState saveAndRestore(Point point, List<Object> stack, Liveness liveness) {
        SavedState state = new SavedState(frame, frame + 1, holders);
        List<Object> operands = Instructions.withoutSecondHalves(stack);
        for (int i = operands.size() - 1; i >= 0; i--) {
            state.operand(operands.get(i));
        }
        List<Object> locals = point.types.locals();
        for (int slot = 0; slot < locals.size(); slot++) {
            boolean passedAgain = slot < parameters.size() && !liveness.isWritten(slot);
            if (!passedAgain && !Opcodes.TOP.equals(locals.get(slot))) {
                state.local(locals.get(slot), slot, point.kept.get(slot));
            }
        }
        return state;
    }

    private String placeOf(Wait wait) {
        return String.join(
                ";",
                Type.getObjectType(owner.name).getClassName(),
                method.name,
                Integer.toString(Instructions.lineOf(wait.call())),
                Objects.toString(owner.sourceFile, ""));
    }

    /** Adds a jump's target, with the types that hold there. */
    private void mark(InsnList code, LabelNode label, List<Object> locals, List<Object> stack) {
        FrameNode types = Instructions.frame(locals, stack);
        addFrameSlot(types);
        code.add(label);
        code.add(types);
    }
}
