package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One item's place under a limit. A timeout inside the item lets it finish while the stopped work is still running, so
 * the place stays taken until that has ended too (C12). The slot reaches the timeout through the item's context.
 */
public final class Slot {
    private static final Object KEY = new Object();

    private final Owner unfinished;
    private final Cell<?> work;

    private Slot(Owner unfinished, Cell<?> work) {
        this.unfinished = unfinished;
        this.work = work;
    }

    /** Calls the function that starts the item's work. If that throws or returns null, the work is a rejection. */
    public static Slot start(Work<? extends @Nullable Promise<?>> start) {
        Owner unfinished = Owner.ofGroup(around(Context.running()));
        try {
            Promise<?> work = Context.<@Nullable Promise<?>, Throwable>callWith(KEY, unfinished, start::call);
            return new Slot(unfinished, Follower.returned(work));
        } catch (Throwable error) {
            return new Slot(unfinished, Cell.rejected(error, Loop.current()));
        }
    }

    public Cell<?> work() {
        return work;
    }

    /** Call it once, when the work has settled. False if stopped work still keeps the place. */
    public boolean tryRelease() {
        unfinished.release();
        return unfinished.hasEnded();
    }

    /** The action runs on any thread, and must only schedule or count. */
    public void whenFree(Runnable action) {
        unfinished.whenEnded(action);
    }

    /** Both of those in one. */
    public void release(Runnable whenFree) {
        unfinished.release();
        whenFree(whenFree);
    }

    /** Withdraws from work that nobody will wait for, and keeps the slots around that context until it has ended. */
    public static Owner stopWithin(@Nullable Context context, BiConsumer<Cancellation, Owner> withdraw) {
        Owner stopped = Owner.ofStoppedWork();
        Cancellation.walk(walk -> withdraw.accept(walk, stopped));
        stopped.release();
        for (Owner slot = around(context); slot != Owner.ORDINARY; slot = slot.starter()) {
            if (slot.hold()) {
                stopped.whenEnded(slot::release);
            }
        }
        return stopped;
    }

    private static Owner around(@Nullable Context context) {
        return Context.valueIn(context, KEY) instanceof Owner slot ? slot : Owner.ORDINARY;
    }
}
