package dev.thenable.promise.internal.offload;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.jfr.Events;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.wait.Wait;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.body.Body;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Overdue;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The promise of work on other threads. It holds its loop meanwhile (O5), and has ended when they return (C4). */
public abstract class Offloaded<T extends @Nullable Object> extends Cell<T> {
    /** The caller's, so that the work finds the same classes. Null once finished. */
    private @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

    /** The caller's, in which an error is reported. Null once finished. */
    private @Nullable Context context = Context.capture();

    /** Null unless a recording wants it. For whoever finishes the work. */
    private @Nullable Object event = Events.beginWork(Promise.class);

    private final WorkWait entry = new WorkWait(this);

    /** @param endsByItself false for a wait that may need an interrupt */
    Offloaded(boolean endsByItself) {
        super(Loop.current());
        entry.enter(endsByItself ? Wait.Kind.WORK : Wait.Kind.HOLD);
    }

    @Override
    protected final void passTo(Owner cleanup) {
        entry.passTo(cleanup);
    }

    @Override
    public final boolean letFinish() {
        entry.letFinish |= entry.kind() == Wait.Kind.WORK;
        return entry.letFinish;
    }

    /** The promise whose work this thread is doing. */
    public static @Nullable Offloaded<?> running() {
        return Workers.current();
    }

    /** Now, unless the caller is about to withdraw from this work. */
    final void submit(Runnable submission) {
        if (Body.isCancelDueHere()) {
            loop().schedule(Job.of(submission));
        } else {
            submission.run();
        }
    }

    /** Runs a part of the work, as the caller would have. */
    final void runAsCaller(Runnable part) {
        Thread thread = Thread.currentThread();
        ClassLoader callers = classLoader;
        ClassLoader own = thread.getContextClassLoader();
        Workers.Worker worker = Workers.ofThisThread();
        Offloaded<?> outer = worker.begin(this);
        if (own != callers) {
            thread.setContextClassLoader(callers);
        }
        try {
            if (ThreadState.current() == null) {
                part.run();
            } else {
                Context.EMPTY.run(part); // the thread is in the middle of other code, whose context is not the work's
            }
        } finally {
            worker.begin(outer);
            if (thread.getContextClassLoader() != own) {
                thread.setContextClassLoader(own);
            }
        }
    }

    /** The method that starts such work, for a dump or a recording. */
    abstract String kind();

    /** Whether the rest of the work is of no use. */
    public boolean isStopped() {
        return !isPending();
    }

    void finishWork(Object outcome) {
        Object inContext = outcome instanceof Failure failure ? failure.orIn(context) : outcome;
        classLoader = null;
        context = null;
        if (event != null) {
            Events.endWork(event, loop().name(), kind());
            event = null;
        }
        finish(inContext);
        entry.leave();
    }

    final void reportIfOverdue(Owner stopped) {
        Overdue overdue = Overdue.watch(loop(), context, () -> {
            List<Thread> workers = Workers.byWork().getOrDefault(this, List.of());
            return Overdue.report(
                    this,
                    "Work of blocking or compute was cancelled 5 s ago and has not returned. This is its stack."
                            + " If it waits in a call that an interrupt ends, such as take(), use blockingInterruptibly."
                            + " Otherwise give the call a limit of its own, or check Async.isCancelled() between steps.",
                    workers.isEmpty()
                            ? new StackTraceElement[0]
                            : workers.get(0).getStackTrace());
        });
        stopped.whenEnded(overdue::dismiss);
    }

    static RejectedExecutionException droppedByExecutor() {
        return new RejectedExecutionException(
                "The executor was shut down with this work in its queue. Shut it down after its work has ended.");
    }

    @Override
    public final boolean endsLater() {
        return true;
    }
}
