package dev.thenable.promise.internal.operator;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.Code;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.kernel.Reaction;
import dev.thenable.promise.internal.kernel.Slot;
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
            run.running.stream().limit(limit).forEach(item -> item.withSource(action));
        }
    }

    private void withdrawFromAll(Cancellation walk, Owner stopped) {
        Run cancelled = run;
        run = null;
        if (cancelled != null) {
            cancelled.running.forEach(item -> walk.withdraw(item, stopped));
            Outcomes.unclaimAll(cancelled.outcomes.toArray(), loop());
        }
    }

    /** The state of the run, kept apart so that a settled promise can let go of it. */
    private final class Run {
        private final Iterator<A> items;
        private final int limit;
        private final CheckedFunction1<? super A, ? extends Promise<?>> start;
        private final List<@Nullable Object> outcomes = new ArrayList<>();
        final Set<Item> running = new LinkedHashSet<>();
        boolean inUserCode;

        private final @Nullable Context context = Context.capture();

        /** By running items, and by finished ones whose stopped work has yet to end. */
        private int slotsTaken;

        /** An item's promise was rejected from the start, and will fail the whole in its microtask. */
        private boolean doomed;

        Run(Iterator<A> items, int limit, CheckedFunction1<? super A, ? extends Promise<?>> start) {
            this.items = items;
            this.limit = limit;
            this.start = start;
        }

        @Nullable
        Job advance(Loop here) {
            Object allStarted = Outcomes.ofCall(this::startMore);
            if (allStarted instanceof Failure failure) {
                return settleLast(giveUp(failure), here);
            }
            if (!running.isEmpty() || !isPending() || !allStarted.equals(true)) {
                return null;
            }
            run = null;
            @Nullable Object[] all = outcomes.toArray();
            return settleLast(Parcel.madeFrom(Parcel.among(all), Outcomes.values(all)), here);
        }

        /** Returns whether it has found that no item is left. */
        private boolean startMore() throws Throwable {
            inUserCode = true;
            try {
                while (running.size() < limit && !doomed && isPending()) {
                    if (!items.hasNext()) {
                        return true;
                    }
                    if (slotsTaken == limit) {
                        break;
                    }
                    Item item = new Item(outcomes.size(), startNext());
                    slotsTaken++;
                    outcomes.add(null);
                    running.add(item);
                    item.slot.work().attach(item);
                    doomed = item.slot.work().peek() instanceof Failure;
                }
                return false;
            } finally {
                inUserCode = false;
            }
        }

        private Slot startNext() throws Throwable {
            A item = items.next();
            Code<Slot, Throwable> inSlot = () -> Slot.start(() -> {
                Promise<?> work = start.apply(item);
                if (work == null) {
                    throw new NullPointerException("mapConcurrent's function returned null for the item at index "
                            + outcomes.size() + ". Return a promise, such as Promise.resolve(...).");
                }
                return work;
            });
            return context == null ? inSlot.call() : context.call(inSlot);
        }

        /** The failure carries the owner of the withdrawn work, so that cleanup further on waits for it (C4). */
        private Failure giveUp(Failure failure) {
            return isPending()
                    ? failure.stopping(Slot.stopWithin(context, MapConcurrent.this::withdrawFromAll))
                    : failure;
        }

        private final class Freed extends Job {
            @Override
            public @Nullable Job run(Loop here) {
                slotsTaken--;
                return isPending() ? advance(here) : null;
            }

            @Override
            public @Nullable Job runOrphaned(Loop shared) {
                return MapConcurrent.this.runOrphaned(shared);
            }
        }

        private final class Item extends Reaction {
            private final int index;
            final Slot slot;

            Item(int index, Slot slot) {
                super(MapConcurrent.this.loop);
                this.index = index;
                this.slot = slot;
            }

            @Override
            public @Nullable Job run(Loop here) {

                if (!isPending()) {
                    takeSource().unclaim(); // nobody will receive this outcome now
                    return null;
                }
                Cell<?> settled = present(source);
                Object outcome = settled.outcome();
                if (outcome instanceof Failure failure) {
                    return settleLastFrom(settled, giveUp(failure.passedOn()), here);
                }
                running.remove(this);
                outcomes.set(index, outcome);
                if (slot.tryRelease()) {
                    slotsTaken--;
                } else {
                    // The stopped work may be another loop's, and a graceful close must wait for the next items.
                    here.waits().count(Registry.Outside.LOOP, 1);
                    slot.whenFree(() -> {
                        loop().schedule(new Freed());
                        here.waits().count(Registry.Outside.LOOP, -1);
                    });
                }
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
