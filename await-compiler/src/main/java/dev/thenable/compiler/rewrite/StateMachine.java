package dev.thenable.compiler.rewrite;

import static dev.thenable.compiler.rewrite.Instructions.mark;
import static dev.thenable.compiler.rewrite.RuntimeNames.FRAME;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Turns one lambda's method into a state machine, in place:
 *
 * <pre>
 *           if (frame.position() == 0) goto start;
 *           take back the locals of the wait at that position; goto end1;
 * begin1:   if (!frame.beginAwait(promise)) goto end1;
 *           save the locals; return frame.suspend(1, place);
 * start:    the user's code, in which the await has become:
 *           move the stack into locals; goto begin1;
 * end1:     move it back; frame.endAwait()
 * </pre>
 *
 * All branching that is not the user's stands before the first line number, so it counts for no line's coverage (W6).
 * The stack is empty at each jump back, because HotSpot gives up compiling a method whose hot backward jump has operands.
 */
final class StateMachine {
    /** The position and the place, and then the frame, a slot's number and a long. */
    private static final int EXTRA_STACK = 6;

    /**
     * A wait with more locals than this saves the dead ones too, as nulls. That takes room in the frame, but lets it
     * share its code with the other waits in whatever order the locals die (W8).
     */
    private static final int FEW_LOCALS = 12;

    private final ClassNode owner;
    private final MethodNode method;
    private final Holders holders;
    private final List<Wait> waits;

    /** The types of the receiver and the lambda's own parameters. The frame is passed in the slot after them. */
    private final List<Object> parameters;

    /** The slot that the frame is moved to, beyond the user's. */
    private final int frame;

    /** The first slot for the operand stack at a wait. The one before it is for the position. */
    private final int operands;

    StateMachine(ClassNode owner, MethodNode method, Holders holders) {
        this.owner = owner;
        this.method = method;
        this.holders = holders;
        Wait.spellOutStages(method);
        if (method.maxLocals > FEW_LOCALS && method.localVariables != null) {
            method.localVariables.forEach(this::giveNullItsType);
        }
        this.waits = Wait.findAll(method);
        this.parameters = new AnalyzerAdapter(owner.name, method.access, method.name, method.desc, null).locals;
        HalfBuiltObjects.moveBehindWaits(owner.name, method, waits);
        this.frame = Math.max(method.maxLocals, parameters.size() + 1);
        this.operands = frame + 2;
    }

    /** Or a variable that starts as null has another type once it is assigned, and the waits can't share its code. */
    private void giveNullItsType(LocalVariableNode variable) {
        if (variable.start.getPrevious() instanceof VarInsnNode store
                && store.getOpcode() == Opcodes.ASTORE
                && store.var == variable.index
                && store.getPrevious().getOpcode() == Opcodes.ACONST_NULL) {
            String type = Type.getType(variable.desc).getInternalName();
            method.instructions.insertBefore(store, new TypeInsnNode(Opcodes.CHECKCAST, type));
        }
    }

    private record Point(Wait at, Snapshot types, Liveness.AtWait locals) {}

    void build(String descriptor) {
        Set<AbstractInsnNode> calls = waits.stream().map(Wait::call).collect(Collectors.toSet());
        Map<AbstractInsnNode, Snapshot> snapshots = Snapshot.before(calls::contains, owner.name, method);
        Liveness liveness = new Liveness(method, calls);
        List<Point> points = waits.stream()
                .filter(wait -> snapshots.containsKey(wait.call()))
                .map(wait ->
                        new Point(wait, Objects.requireNonNull(snapshots.get(wait.call())), liveness.at(wait.call())))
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
        List<SavedState.Stop> stops =
                points.stream().map(point -> split(point, liveness)).toList();
        LabelNode start = new LabelNode();
        InsnList prologue = new InsnList();
        prologue.add(new VarInsnNode(Opcodes.ALOAD, parameters.size()));
        prologue.add(new VarInsnNode(Opcodes.ASTORE, frame));
        prologue.add(new SavedState(withFrameSlot(parameters), holders).write(stops, start));
        mark(prologue, start, withFrameSlot(parameters));
        prologue.add(new InsnNode(Opcodes.NOP)); // the user's first instruction may have a frame of its own
        method.instructions.insert(prologue);
    }

    private SavedState.Stop split(Point point, Liveness liveness) {
        Wait wait = point.at;
        String place = placeOf(wait);
        List<Object> stack = point.types.stack();
        int below = stack.size() - wait.kind().operands;
        List<Object> locals = withFrameSlot(point.types.locals());
        boolean hasMany = slotsToRestore(locals, liveness).count() > FEW_LOCALS;
        locals.add(Opcodes.TOP);
        locals.addAll(stack);
        List<Object> localsAtEnd = locals.subList(0, operands + below);
        List<SavedLocal> saved = slotsToRestore(localsAtEnd, liveness)
                .mapToObj(slot -> new SavedLocal(
                        slot,
                        locals.get(slot),
                        !Opcodes.NULL.equals(locals.get(slot))
                                && (hasMany
                                        || slot >= operands
                                        || point.locals.kept().get(slot))))
                .toList();
        LabelNode begin = new LabelNode();
        LabelNode end = new LabelNode();
        method.maxLocals = Math.max(method.maxLocals, locals.size());

        InsnList beginning = new InsnList();
        mark(beginning, begin, locals);
        for (SavedLocal local : saved) {
            if (local.isReference() && point.locals.newlyDead().get(local.slot())) {
                beginning.add(new InsnNode(Opcodes.ACONST_NULL));
                beginning.add(new VarInsnNode(Opcodes.ASTORE, local.slot()));
            }
        }
        beginning.add(wait.begin(frame, operands + stack.size()));
        beginning.add(new JumpInsnNode(Opcodes.IFEQ, end));

        InsnList inPlace = new InsnList();
        inPlace.add(new JumpInsnNode(Opcodes.GOTO, begin));
        mark(inPlace, end, localsAtEnd);
        for (int depth = 0; depth < stack.size(); depth += Instructions.size(stack.get(depth))) {
            Type type = Instructions.typeOf(stack.get(depth));
            inPlace.insert(Instructions.store(type, operands + depth));
            if (depth < below) {
                inPlace.add(Instructions.load(type, operands + depth));
            }
        }
        inPlace.add(wait.end(frame));
        method.instructions.insert(wait.call(), inPlace);
        method.instructions.remove(wait.call());
        return new SavedState.Stop(beginning, saved, place, end);
    }

    /** The frame, and each parameter that the body leaves alone, are passed anew at each resumption. */
    private IntStream slotsToRestore(List<Object> locals, Liveness liveness) {
        return IntStream.range(0, locals.size())
                .filter(slot -> slot != frame && (slot >= parameters.size() || liveness.isWritten(slot)))
                .filter(slot -> !Opcodes.TOP.equals(locals.get(slot)));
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
}
