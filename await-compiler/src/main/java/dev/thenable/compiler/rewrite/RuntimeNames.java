package dev.thenable.compiler.rewrite;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodInsnNode;

/** The library's names that the rewriter looks for, and those that it writes. */
final class RuntimeNames {
    static final String OBJECT = "java/lang/Object";
    static final String ASYNC = "dev/thenable/promise/Async";
    static final String PROMISE = "dev/thenable/promise/Promise";
    static final String TASK_SCOPE = "dev/thenable/promise/TaskScope";
    static final String STREAM = "dev/thenable/stream/AsyncStream";
    static final String EMITTER = "dev/thenable/stream/Emitter";

    static final String FRAME = "dev/thenable/promise/runtime/Frame";
    static final String MACHINE = "dev/thenable/promise/runtime/Machine";
    static final String REWRITTEN = "Ldev/thenable/promise/runtime/Rewritten;";

    private RuntimeNames() {}

    static MethodInsnNode onFrame(String method, String descriptor) {
        return new MethodInsnNode(Opcodes.INVOKEINTERFACE, FRAME, method, descriptor, true);
    }
}
