package dev.thenable.promise;

import static dev.thenable.loop.internal.Fields.present;

import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import io.vavr.CheckedFunction1;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts work for each item, a limited number at a time, and gathers the results in order (C7). On its loop only. */
final class MapConcurrent<A extends @Nullable Object, T extends @Nullable Object> extends Cell<List<T>> {
    private @Nullable Run run;

    private MapConcurrent(Loop loop) {
        super(loop);
    }

    static <A extends @Nullable Object, T extends @Nullable Object> Promise<List<T>> start(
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
    void stop(Cancellation walk, Ending ending) {
        if (loop().inLoop() && (run == null || !run.inUserCode)) {
            withdrawFromAll(walk, ending);
        } else {
            walk.continueOn(loop(), ending, later -> withdrawFromAll(later, ending));
        }
    }

    private void withdrawFromAll(Cancellation walk, Ending ending) {
        Run stopped = run;
        run = null;
        if (stopped != null) {
            stopped.running.forEach(slot -> walk.withdraw(slot, ending));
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
                return settleLast(giveUp(failure.error), here);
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

        /** The failure carries the ending of the withdrawn work, so that cleanup further on waits for it (C4). */
        private Failure giveUp(Throwable error) {
            Ending withdrawn = new Ending();
            if (isPending()) {
                Cancellation.walk(walk -> withdrawFromAll(walk, withdrawn));
            }
            withdrawn.release();
            return new Failure(error, withdrawn, false);
        }

        private final class Slot extends Reaction {
            private final int index;

            Slot(int index) {
                super(MapConcurrent.this.loop);
                this.index = index;
            }

            @Override
            Cell<?> serves() {
                return MapConcurrent.this;
            }

            @Override
            public @Nullable Job run(Loop here) {
                if (!isPending()) {
                    if (wasCancelled()) {
                        takeSource().unclaim();
                    }
                    return null;
                }
                Cell<?> settled = present(source);
                Object outcome = settled.outcome();
                if (outcome instanceof Failure failure) {
                    return settleLastFrom(settled, giveUp(failure.error), here);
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
