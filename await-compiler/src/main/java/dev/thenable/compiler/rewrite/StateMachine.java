package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.RuntimeNames.FRAME;
import static dev.thenable.compiler.rewrite.RuntimeNames.onFrame;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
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
 *           save the locals; return frame.suspend(1, place);
 * restore1: take them back; goto end1;
 * start:    the user's code, in which the await has become:
 *           move the stack into locals; goto begin1;
 * end1:     move it back; frame.endAwait()
 * </pre>
 *
 * All branching that is not the user's stands before the first line number, so coverage tools leave it out (W6). The
 * stack is empty at each jump, because HotSpot gives up compiling a method whose hot backward jump has operands.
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

    /** The slot that the frame is moved to, beyond the user's. At a wait, the operand stack is kept after it. */
    private final int frame;

    private final InsnList prologue = new InsnList();

    StateMachine(ClassNode owner, MethodNode method, Holders holders) {
        this.owner = owner;
        this.method = method;
        this.holders = holders;
        Wait.spellOutStages(method);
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
        method.maxLocals = Math.max(method.maxLocals, frame + 1);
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
        mark(prologue, start, withFrameSlot(parameters));
        prologue.add(new InsnNode(Opcodes.NOP)); // the user's first instruction may have a frame of its own
        method.instructions.insert(prologue);
    }

    private void split(Point point, int position, LabelNode restore, Liveness liveness) {
        Wait wait = point.at;
        List<Object> stack = point.types.stack();
        int below = stack.size() - wait.kind().operands;
        List<Object> locals = withFrameSlot(point.types.locals());
        locals.addAll(stack);
        List<Object> localsAtEnd = locals.subList(0, frame + 1 + below);
        SavedState state = saveAndRestore(localsAtEnd, point.kept, liveness);
        LabelNode begin = new LabelNode();
        LabelNode end = new LabelNode();
        method.maxLocals = Math.max(method.maxLocals, locals.size());

        mark(prologue, begin, locals);
        prologue.add(wait.begin(frame, frame + 1 + stack.size()));
        prologue.add(new JumpInsnNode(Opcodes.IFEQ, end));
        prologue.add(state.save);
        prologue.add(new VarInsnNode(Opcodes.ALOAD, frame));
        prologue.add(Instructions.constant(position));
        prologue.add(new LdcInsnNode(placeOf(wait)));
        prologue.add(onFrame("suspend", "(ILjava/lang/String;)Ljava/lang/Object;"));
        prologue.add(new InsnNode(Opcodes.ARETURN));

        mark(prologue, restore, withFrameSlot(parameters));
        prologue.add(state.restore);
        prologue.add(new JumpInsnNode(Opcodes.GOTO, end));

        InsnList inPlace = new InsnList();
        inPlace.add(new JumpInsnNode(Opcodes.GOTO, begin));
        mark(inPlace, end, localsAtEnd);
        for (int depth = 0; depth < stack.size(); depth += Instructions.size(stack.get(depth))) {
            Type type = Instructions.typeOf(stack.get(depth));
            inPlace.insert(Instructions.store(type, frame + 1 + depth));
            if (depth < below) {
                inPlace.add(Instructions.load(type, frame + 1 + depth));
            }
        }
        inPlace.add(wait.end(frame));
        method.instructions.insert(wait.call(), inPlace);
        method.instructions.remove(wait.call());
    }

    private SavedState saveAndRestore(List<Object> locals, BitSet kept, Liveness liveness) {
        SavedState state = new SavedState(frame, holders);
        for (int slot = 0; slot < locals.size(); slot++) {
            boolean passedAgain = slot == frame || (slot < parameters.size() && !liveness.isWritten(slot));
            if (!passedAgain && !Opcodes.TOP.equals(locals.get(slot))) {
                state.local(locals.get(slot), slot, slot > frame || kept.get(slot));
            }
        }
        return state;
    }

    private List<Object> withFrameSlot(List<Object> locals) {
        List<Object> all = new ArrayList<>(locals);
        all.addAll(Collections.nCopies(frame - locals.size(), Opcodes.TOP));
        all.add(FRAME);
        return all;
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
    private static void mark(InsnList code, LabelNode label, List<Object> locals) {
        code.add(label);
        code.add(Instructions.frame(locals));
    }
}
