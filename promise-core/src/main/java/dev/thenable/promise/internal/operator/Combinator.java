package dev.thenable.promise.internal.operator;

import static dev.thenable.loop.internal.support.Arguments.required;
import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Fields;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.PublicErrors;
import dev.thenable.promise.internal.kernel.Reaction;
import io.vavr.Tuple;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code gather}, {@code allSettled}, {@code any}, {@code race} and {@code select}: decided by one input, or else by all (O2, C7). */
public final class Combinator<T extends @Nullable Object> extends Cell<T> {
    /** Which outcome of a single input decides the whole. */
    private enum DecidedBy {
        ERROR,
        VALUE,
        EITHER,
        NEITHER;

        boolean test(Object outcome) {
            return this == EITHER || this == (outcome instanceof Failure ? ERROR : VALUE);
        }
    }

    /** The index of an input that another thread has counted. A flag would make each input a quarter larger. */
    private static final int COUNTED = -1;

    private static final VarHandle ABSORBED_ELSEWHERE =
            Fields.handle(MethodHandles.lookup(), Combinator.class, "absorbedElsewhere", int.class);

    private final DecidedBy decidedBy;

    /** Set before it starts. */
    private boolean withdrawsFromLosers;

    /** Makes the outcome from all the inputs' outcomes, when none of them has decided. */
    private final Function<@Nullable Object[], Object> summary;

    /** For each promise its {@link Input}, and then its outcome. Cleared once settled, by any thread: read it once. */
    private @Nullable Object @Nullable [] outcomes;

    /** The inputs that the loop has not counted. On the loop only, once the first input is attached. */
    private int remaining;

    /** How many of those other threads have counted. */
    private volatile int absorbedElsewhere;

    /** No input after this one is pending. A hint that any thread may lower. */
    private int lastPending;

    private Combinator(DecidedBy decidedBy, Function<@Nullable Object[], Object> summary) {
        super(Loop.current());
        this.decidedBy = decidedBy;
        this.summary = summary;
    }

    public static <T extends @Nullable Object> Promise<T> gather(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.ERROR, Outcomes::values).start(promises);
    }

    /** Takes two to five promises, in an array that becomes its own. */
    public static <T> Promise<T> tuple(@Nullable Object... promises) {
        return new Combinator<T>(DecidedBy.ERROR, Combinator::toTuple).start(promises);
    }

    public static <T extends @Nullable Object> Promise<T> allSettled(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.NEITHER, Combinator::tries).start(promises);
    }

    public static <T extends @Nullable Object> Promise<T> any(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.VALUE, Combinator::allRejected).start(promises);
    }

    public static <T extends @Nullable Object> Promise<T> race(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.EITHER, none -> empty("race")).start(promises);
    }

    public static <T extends @Nullable Object> Promise<T> select(Iterable<? extends Promise<?>> promises) {
        Combinator<T> select = new Combinator<>(DecidedBy.EITHER, none -> empty("select"));
        select.withdrawsFromLosers = true;
        return select.start(promises);
    }

    private static Object toTuple(@Nullable Object[] all) {
        @Nullable Object[] v = Outcomes.unboxAll(all);
        return switch (v.length) {
            case 2 -> Tuple.of(v[0], v[1]);
            case 3 -> Tuple.of(v[0], v[1], v[2]);
            case 4 -> Tuple.of(v[0], v[1], v[2], v[3]);
            default -> Tuple.of(v[0], v[1], v[2], v[3], v[4]);
        };
    }

    private static Object tries(@Nullable Object[] all) {
        Arrays.setAll(all, i -> Outcomes.toTry(present(all[i])));
        return Outcomes.listOf(all);
    }

    private static Failure allRejected(@Nullable Object[] all) {
        return new Failure(PublicErrors.aggregate(Arrays.stream(all)
                        .map(outcome -> ((Failure) present(outcome)).error)
                        .toList()))
                .orIn(all.length == 0 ? null : ((Failure) present(all[0])).context());
    }

    private static Failure empty(String method) {
        return new Failure(new IllegalArgumentException(
                method + "() was given no promises, so it would never settle. Pass at least one."));
    }

    private Promise<T> start(Iterable<? extends Promise<?>> promises) {
        return start(Iterables.toArray(required(promises, "promises")));
    }

    private Promise<T> start(@Nullable Object[] slots) {
        refuseNulls(slots);
        if (slots.length == 0) {
            settle(summary.apply(slots));
            return this;
        }
        int waiting = 0;
        for (int i = 0; i < slots.length; i++) {
            Cell<?> promise = (Cell<?>) present(slots[i]);
            Object outcome = promise.peekDelivered();
            // The ticks of inputs that have settled would run back to back, so only the last one can be seen.
            if (outcome != null && i < slots.length - 1 && !decidedBy.test(outcome)) {
                promise.claim();
                slots[i] = outcome;
            } else {
                slots[i] = new Input(this, i, promise);
                waiting++;
            }
        }
        outcomes = slots;
        remaining = waiting;
        lastPending = slots.length - 1;
        for (Object slot : slots) {
            if (slot instanceof Input input) {
                present(input.source).attach(input);
            }
        }
        if (!isPending()) {
            letGo(slots); // the loop decided while this thread was still attaching
        }
        return this;
    }

    private static void refuseNulls(@Nullable Object[] all) {
        for (int i = 0; i < all.length; i++) {
            if (all[i] == null) {
                throw new NullPointerException(
                        "The promise at index " + i + " is null. Use Promise.resolve(null) for a null value.");
            }
        }
    }

    private @Nullable Job accept(Input input, Cell<?> settled, Loop here) {
        @Nullable Object[] slots = outcomes;
        if (slots == null || !isPending()) {
            if (wasCancelled()) {
                settled.unclaim();
            }
            return null;
        }
        Object outcome = settled.outcome();
        boolean decides = decidedBy.test(outcome);
        if (input.index != COUNTED) {
            slots[input.index] = outcome;
            remaining--;
        }
        boolean othersLeft = remaining > absorbedElsewhere;
        if (othersLeft && !decides) {
            return null;
        }
        Job next = settleLastFrom(settled, decides ? Outcomes.passedOn(outcome) : summary.apply(slots), here);
        if (!wasCancelled()) {
            outcomes = null;
            if (othersLeft) {
                letGo(slots);
            }
        }
        return next;
    }

    /**
     * Nobody can see the tick of an input that decides nothing while another is pending. So it is skipped, and from
     * another thread the loop is not even woken. Of inputs that settle at once, at least one finds none pending.
     */
    private void absorb(Input input, Object outcome) {
        @Nullable Object[] slots = outcomes;
        if (slots == null) {
            input.dispatch();
        } else if (!loop().inLoop()) {
            slots[input.index] = outcome;
            input.index = COUNTED;
            ABSORBED_ELSEWHERE.getAndAdd(this, 1);
            if (!anyPending(slots)) {
                input.dispatch();
            }
        } else if (anyPending(slots)) {
            slots[input.index] = outcome;
            remaining--;
        } else {
            input.dispatch();
        }
    }

    private boolean anyPending(@Nullable Object[] slots) {
        int last = lastPending;
        while (last >= 0 && !(slots[last] instanceof Input input && input.isPending())) {
            last--;
        }
        lastPending = last;
        return last >= 0;
    }

    /** Being decided leaves nothing attached. It cancels nothing (C7), unless this is a {@code select} (C11). */
    private void letGo(@Nullable Object[] slots) {
        if (withdrawsFromLosers) {
            forEachInput(slots, input -> input.withSource(Cell::markHandled));
            Cancellation.walk(walk -> forEachInput(slots, input -> walk.withdraw(input, null)));
            return;
        }
        forEachInput(slots, input -> {
            Cell<?> source = input.source;
            if (source != null) {
                source.markHandled();
                source.remove(input);
            }
        });
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        @Nullable Object[] slots = present(outcomes);
        outcomes = null;
        forEachInput(slots, input -> walk.withdraw(input, stopped));
    }

    @Override
    protected void forEachSource(int limit, Consumer<Cell<?>> action) {
        @Nullable Object[] slots = outcomes;
        for (int i = 0, given = 0; slots != null && i < slots.length && given < limit; i++) {
            if (slots[i] instanceof Input input) {
                input.withSource(action);
                given++;
            }
        }
    }

    private static void forEachInput(@Nullable Object[] slots, Consumer<Input> action) {
        for (Object slot : slots) {
            if (slot instanceof Input input) {
                action.accept(input);
            }
        }
    }

    private static final class Input extends Reaction {
        private final Combinator<?> owner;
        int index;

        Input(Combinator<?> owner, int index, Cell<?> source) {
            super(owner.loop);
            this.source = source;
            this.owner = owner;
            this.index = index;
        }

        boolean isPending() {
            Cell<?> promise = source;
            return promise != null && promise.isPending();
        }

        @Override
        public @Nullable Job run(Loop here) {
            return owner.accept(this, takeSource(), here);
        }

        /** An error takes its tick, which finds out whether the combinator has withdrawn (E3). */
        @Override
        protected boolean absorbs(Object outcome) {
            return !(outcome instanceof Failure) && !owner.decidedBy.test(outcome);
        }

        @Override
        protected void absorb(Object outcome) {
            owner.absorb(this, outcome);
        }
    }
}
