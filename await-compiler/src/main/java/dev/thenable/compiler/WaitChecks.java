package dev.thenable.compiler;

import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.SynchronizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import java.util.Set;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;

/** Finds waits at which a body can't suspend (W3). */
final class WaitChecks {
    private static final Set<String> THREAD_STARTERS = Set.of(
            "java.lang.Thread",
            "java.lang.Thread.Builder",
            "java.util.concurrent.Executor",
            "java.util.concurrent.ExecutorService",
            "java.util.concurrent.ScheduledExecutorService",
            "java.util.concurrent.AbstractExecutorService",
            "java.util.concurrent.ThreadPoolExecutor",
            "java.util.concurrent.ScheduledThreadPoolExecutor",
            "java.util.concurrent.ForkJoinPool",
            "java.util.concurrent.FutureTask",
            "java.util.concurrent.ThreadFactory");

    /** What a body with a thread, or a task for another thread, is kept as. */
    private static final Set<String> TASK_TYPES = Set.of(
            "io.vavr.CheckedRunnable",
            "io.vavr.CheckedConsumer",
            "io.vavr.CheckedFunction1",
            "java.lang.Runnable",
            "java.util.concurrent.Callable");

    private final Source source;

    WaitChecks(Source source) {
        this.source = source;
    }

    void check(TreePath type) {
        Source.forEach(type, path -> {
            if (source.isWait(path)) {
                checkWait(path);
            } else if (path.getLeaf() instanceof MemberReferenceTree reference
                    && Library.waits(source.element(path))
                    && !mayHaveThread(path)
                    && runsWithinBody(Source.functionOf(path))) {
                source.error(
                        reference,
                        "A threadless body can't suspend in a method reference. Call " + reference.getName()
                                + " in the body itself, in a for loop, or await Promise.gather(promises).");
            }
        });
    }

    private void checkWait(TreePath wait) {
        TreePath function = Source.functionOf(wait);
        if (source.isBody(function)) {
            if (holdsMonitor(wait, function.getLeaf())) {
                source.error(
                        wait.getLeaf(),
                        "A threadless body can't suspend inside synchronized, because the lock belongs to the"
                                + " loop's thread. Wait before or after the block, or guard it with AsyncSemaphore.withPermit.");
            }
        } else if (function.getLeaf() instanceof LambdaExpressionTree
                && (runsWithinBody(function) || isHandler(function))) {
            source.warn(
                    wait,
                    "This lambda is not a body, so waiting in it throws IllegalStateException. Use a for loop in the"
                            + " body, or wrap the lambda's code in async(() -> ...) and await the promise that gives.");
        }
    }

    private static boolean holdsMonitor(TreePath wait, Tree body) {
        for (TreePath path = wait; !path.getLeaf().equals(body); path = path.getParentPath()) {
            if (path.getParentPath().getLeaf() instanceof SynchronizedTree guard
                    && guard.getBlock().equals(path.getLeaf())) {
                return true;
            }
        }
        return false;
    }

    private boolean runsWithinBody(TreePath function) {
        return source.isBody(function)
                || (function.getLeaf() instanceof LambdaExpressionTree
                        && !mayHaveThread(function)
                        && runsWithinBody(Source.functionOf(function)));
    }

    /** Whether the library calls this function on the loop, outside any body. */
    private boolean isHandler(TreePath lambda) {
        ExecutableElement receiver = source.receiverOf(lambda);
        String owner = Library.ownerOf(receiver);
        // create calls its function at once, on a thread that may be free to wait.
        return (owner.equals(Library.PROMISE) || owner.equals(Library.STREAM))
                && !Library.is(receiver, Library.PROMISE, "create")
                && !mayHaveThread(lambda);
    }

    /** Whether a function that is not a threadless body goes to another thread, or may become a body with one. */
    private boolean mayHaveThread(TreePath function) {
        String type = Library.nameOf(source.type(function));
        if (source.isPassedAsBody(function) || type.equals(Library.WORK)) {
            return true;
        }
        ExecutableElement receiver = source.receiverOf(function);
        // The constructor of an anonymous class, such as a Thread, only passes its arguments on.
        if (receiver == null || isOfAnonymousClass(receiver)) {
            return TASK_TYPES.contains(type);
        }
        String owner = Library.ownerOf(receiver);
        return Library.is(receiver, Library.PROMISE, "blocking", "blockingInterruptibly", "compute")
                || THREAD_STARTERS.contains(owner)
                || (owner.startsWith("java.util.concurrent.Complet")
                        && receiver.getSimpleName().toString().endsWith("Async"));
    }

    private static boolean isOfAnonymousClass(ExecutableElement receiver) {
        return receiver.getKind() == ElementKind.CONSTRUCTOR
                && receiver.getEnclosingElement() instanceof TypeElement owner
                && owner.getNestingKind() == NestingKind.ANONYMOUS;
    }
}
