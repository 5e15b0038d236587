package dev.thenable.promise.internal.operator;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.wait.Wait;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Follower;
import dev.thenable.promise.internal.kernel.PromiseWait;
import dev.thenable.promise.internal.kernel.Slot;
import dev.thenable.promise.internal.kernel.UserCode;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Waits in turn on a pause and on a run, so it holds one object however many rounds there are (C10). */
public final class Repeating extends Follower<@Nullable Void> {

    private static final long MIN_POSTPONEMENT_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final long pauseNanos;

    /** Null once settled. On the loop only, like the other fields. */
    private @Nullable Work<Slot> run;

    private final PromiseWait entry = new PromiseWait(this);
    /** Of the run under way. */
    private @Nullable Slot running;

    /** It is waiting for work that a timeout in the last run has stopped. */
    private boolean overrun;

    private Repeating(Loop loop, long pauseNanos, Callable<? extends Promise<?>> run) {
        super(loop);
        this.pauseNanos = pauseNanos;
        this.run = UserCode.<Slot>work(() -> Slot.start(() -> toFollow(run.call())), "run");
    }

    public static Promise<@Nullable Void> start(long pauseNanos, Callable<? extends Promise<?>> run) {
        Repeating promise = new Repeating(Loop.current(), pauseNanos, run);
        DONE.attach(promise);
        return promise;
    }

    @Override
    protected @Nullable Job react(Cell<?> settled, Loop here) {
        Slot ran = running;
        endRun();
        if (settled.outcome() instanceof Failure || !isPending()) {
            run = null;
            return passOn(settled, here);
        }
        if (ran != null && !ran.tryRelease()) {
            Deferred<Boolean> free = new Deferred<>(loop(), null);
            ran.whenFree(() -> free.resolve(true));
            overrun = true;
            free.attach(this);
        } else if (ran != null || overrun) {
            overrun = false;
            pause(pauseNanos).attach(this);
        } else if (settled != DONE && here.isDraining() && here.waits().size(Wait.Kind.RECURRING) > 0) {
            // Or jobs that overlap each other would leave closing no moment without a run.
            pause(Math.max(pauseNanos, MIN_POSTPONEMENT_NANOS)).attach(this);
        } else {
            beginRun().attach(this);
        }
        return null;
    }

    private Cell<?> pause(long nanos) {
        Sleep pause = Sleep.asDaemon(loop(), nanos);
        pause.passTo(entry.owner());
        return pause;
    }

    @Override
    protected void passTo(Owner cleanup) {
        entry.passTo(cleanup);
    }

    private Cell<?> beginRun() {
        try {
            running = present(run).call();
        } catch (Throwable wrapperFailed) {
            return Cell.rejected(wrapperFailed, loop());
        }
        entry.enter(Wait.Kind.RECURRING);
        return running.work();
    }

    private void endRun() {
        if (running != null) {
            running = null;
            entry.leave();
        }
    }

    /** Any thread, which has just withdrawn this promise and so owns its fields. */
    @Override
    protected void withdrawn() {
        run = null;
        endRun();
    }
}
