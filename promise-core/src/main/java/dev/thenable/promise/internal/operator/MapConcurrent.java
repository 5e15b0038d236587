package dev.thenable.promise.internal.operator;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Reaction;
import io.vavr.CheckedFunction1;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts work for each item, a limited number at a time, and gathers the results in order (C7). On its loop only. */
public final class MapConcurrent<A extends @Nullable Object, T extends @Nullable Object> extends Cell<List<T>> {
    private @Nullable Run run;

    private MapConcurrent(Loop loop) {
        super(loop);
    }

    public static <A extends @Nullable Object, T extends @Nullable Object> Promise<List<T>> start(
            Iterable<A> items, int limit, CheckedFunction1<? super A, ? extends Promise<?>> start) {
        MapConcurrent<A, T> promise = new MapConcurrent<>(Loop.current());
        promise.run = promise.new Run(Iterables.stable(items).iterator(), limit, start);
        promise.dispatch();
        return promise;
    }

    @Override
    public @Nullable Job run(Loop here) {
        return run == null ? null : run.advance(here);
    }

    @Override
    public @Nullable Job runOrphaned(Loop shared) {
        Cancellation.cancelForClosedLoop(this);
        return null;
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        if (loop().inLoop() && (run == null || !run.inUserCode)) {
            withdrawFromAll(walk, stopped);
        } else {
            walk.continueOn(loop(), stopped, later -> withdrawFromAll(later, stopped));
        }
    }

    @Override
    protected void forEachSource(int limit, Consumer<Cell<?>> action) {
        if (loop().inLoop() && run != null) {
            run.running.stream().limit(limit).forEach(slot -> slot.withSource(action));
        }
    }

    private void withdrawFromAll(Cancellation walk, Owner stopped) {
        Run cancelled = run;
        run = null;
        if (cancelled != null) {
            cancelled.running.forEach(slot -> walk.withdraw(slot, stopped));
        }
    }

    /** All that a settled promise lets go of (L4). */
    private final class Run {
        private final Iterator<A> items;
        private final int limit;
        private final CheckedFunction1<? super A, ? extends Promise<?>> start;
        private final List<@Nullable Object> outcomes = new ArrayList<>();
        final Set<Slot> running = new LinkedHashSet<>();
        boolean inUserCode;

        /** An item's promise was born rejected, and its tick will fail the whole. */
        private boolean doomed;

        Run(Iterator<A> items, int limit, CheckedFunction1<? super A, ? extends Promise<?>> start) {
            this.items = items;
            this.limit = limit;
            this.start = start;
        }

        @Nullable
        Job advance(Loop here) {
            Object started = Outcomes.ofCall(this::startMore);
            if (started instanceof Failure failure) {
                return settleLast(giveUp(failure), here);
            }
            if (!running.isEmpty() || !isPending()) {
                return null;
            }
            run = null;
            return settleLast(Outcomes.values(outcomes.toArray()), here);
        }

        private @Nullable Void startMore() throws Throwable {
            inUserCode = true;
            try {
                while (running.size() < limit && !doomed && isPending() && items.hasNext()) {
                    Cell<?> work = (Cell<?>) start.apply(items.next());
                    if (work == null) {
                        throw new NullPointerException("mapConcurrent's function returned null for the item at index "
                                + outcomes.size() + ". Return a promise, such as Promise.resolve(...).");
                    }
                    Slot slot = new Slot(outcomes.size());
                    outcomes.add(null);
                    running.add(slot);
                    work.attach(slot);
                    doomed = work.peek() instanceof Failure;
                }
                return null;
            } finally {
                inUserCode = false;
            }
        }

        /** The failure carries the owner of the withdrawn work, so that cleanup further on waits for it (C4). */
        private Failure giveUp(Failure failure) {
            Owner withdrawn = Owner.ofStoppedWork();
            if (isPending()) {
                Cancellation.walk(walk -> withdrawFromAll(walk, withdrawn));
            }
            withdrawn.release();
            return failure.stopping(withdrawn);
        }

        private final class Slot extends Reaction {
            private final int index;

            Slot(int index) {
                super(MapConcurrent.this.loop);
                this.index = index;
            }

            @Override
            public @Nullable Job run(Loop here) {
                if (!isPending()) {
                    takeSource().unclaim(); // cancelled or failed, it has withdrawn (E3)
                    return null;
                }
                Cell<?> settled = present(source);
                Object outcome = settled.outcome();
                if (outcome instanceof Failure failure) {
                    return settleLastFrom(settled, giveUp(failure), here);
                }
                running.remove(this);
                outcomes.set(index, outcome);
                return advance(here);
            }

            @Override
            public @Nullable Job runOrphaned(Loop shared) {
                Cancellation.cancelForClosedLoop(MapConcurrent.this);
                return run(shared);
            }
        }
    }
}
