package dev.thenable.compiler;

import com.sun.source.util.TreePath;
import javax.lang.model.element.ExecutableElement;
import org.jspecify.annotations.Nullable;

/** Warns of a body's call that blocks the loop's thread where it was meant to wait. */
final class BlockingCalls {
    private static final String FUTURE = "java.util.concurrent.Future";
    private static final String COMPLETABLE = "java.util.concurrent.CompletableFuture";
    private static final String PROBLEM = "() blocks the loop's thread, so nothing else on the loop runs meanwhile. ";

    private final Source source;

    BlockingCalls(Source source) {
        this.source = source;
    }

    void check(TreePath type) {
        Source.forEach(type, path -> {
            ExecutableElement callee = source.callee(path);
            String fix = callee != null && source.isInBody(path) ? fixFor(path) : null;
            if (callee != null && fix != null) {
                source.warn(path, callee.getSimpleName() + PROBLEM + fix);
            }
        });
    }

    private @Nullable String fixFor(TreePath call) {
        if (source.calls(call, "java.lang.Thread", "sleep")
                || source.calls(call, "java.util.concurrent.TimeUnit", "sleep")) {
            return "Write await(Promise.sleep(duration)).";
        } else if (!source.calls(call, FUTURE, "get", "join") || mayBeDone(call)) {
            return null;
        }
        return source.calls(call, COMPLETABLE, "get", "join")
                ? "Write await(future)."
                : "Write await(Promise.blockingInterruptibly(() -> future.get())).";
    }

    /** Whether the body has by now asked if the future is done, or has awaited it, alone or with others. */
    private boolean mayBeDone(TreePath call) {
        String future = Source.objectNameOf(call);
        return Source.partsOf(Source.functionOf(call)).stream()
                .takeWhile(part -> !part.getLeaf().equals(call.getLeaf()))
                .filter(part -> !Source.isWithin(call, part.getLeaf()))
                .anyMatch(part -> source.calls(part, FUTURE, "isDone")
                        ? Source.objectNameOf(part).equals(future)
                        : Library.waits(source.callee(part)) && waitsFor(part, future));
    }

    private boolean waitsFor(TreePath wait, String future) {
        return Source.partsOf(wait).stream()
                .anyMatch(part -> source.calls(part, COMPLETABLE, "allOf")
                        || Source.nameOf(part.getLeaf()).equals(future));
    }
}
