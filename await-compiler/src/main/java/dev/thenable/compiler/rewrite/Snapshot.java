package dev.thenable.compiler.rewrite;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The verifier's types just before an instruction, an entry for each slot. They follow from javac's own frames, so no
 * class is loaded. An object that is not yet constructed shows as the label of its {@code new}.
 */
record Snapshot(List<Object> locals, List<Object> stack) {
    /** Leaves out code that can't be reached. */
    static Map<AbstractInsnNode, Snapshot> before(Predicate<AbstractInsnNode> wanted, String owner, MethodNode method) {
        Map<AbstractInsnNode, Snapshot> snapshots = new HashMap<>();
        AnalyzerAdapter types = new AnalyzerAdapter(owner, method.access, method.name, method.desc, null);
        for (AbstractInsnNode instruction : method.instructions) {
            if (types.locals != null && wanted.test(instruction)) {
                snapshots.put(instruction, new Snapshot(List.copyOf(types.locals), List.copyOf(types.stack)));
            }
            instruction.accept(types);
        }
        return snapshots;
    }
}
