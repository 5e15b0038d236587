package dev.thenable.promise.internal.operator;

import static dev.thenable.loop.internal.support.Arguments.required;
import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Fields;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.kernel.Reaction;
import dev.thenable.promise.internal.kernel.Slot;
import dev.thenable.promise.internal.kernel.Unhandled;
import io.vavr.Tuple;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

    /** Set for a {@code select}, which withdraws from its losers, before it starts: the context of its caller. */
    private @Nullable Context selectsIn;

    /** Makes the outcome from all the inputs' outcomes, when none of them has decided. */
    private final Function<@Nullable Object[], Object> summary;

    /** For each promise its {@link Input}, and then its outcome. Cleared once settled, by any thread: read it once. */
    private @Nullable Object @Nullable [] outcomes;

    /** Whether any of the outcomes is a value in transit. On the loop only, like the next. */
    private boolean hasParcels;

    /** Set once one input has decided it: gets the later errors of the others. */
    private @Nullable Consumer<Failure> laterErrors;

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

    public static <K extends @Nullable Object, T extends @Nullable Object> Promise<T> gather(
            Map<K, ? extends Promise<?>> promises) {
        List<K> keys = new ArrayList<>();
        List<Promise<?>> inputs = new ArrayList<>();
        required(promises, "promises").forEach((key, promise) -> {
            if (promise == null) {
                throw new NullPointerException(
                        "The promise for key " + key + " is null. Use Promise.resolve(null) for a null value.");
            }
            keys.add(key);
            inputs.add(promise);
        });
        return new Combinator<T>(DecidedBy.ERROR, all -> toMap(keys, all)).start(inputs);
    }

    private static Object toMap(List<?> keys, @Nullable Object[] all) {
        Map<@Nullable Object, @Nullable Object> values = new LinkedHashMap<>();
        for (int i = 0; i < all.length; i++) {
            values.put(keys.get(i), Outcomes.<@Nullable Object>value(present(all[i])));
        }
        return Collections.unmodifiableMap(values);
    }

    /** Takes two to five promises, in an array that becomes its own. */
    public static <T> Promise<T> tuple(@Nullable Object... promises) {
        return new Combinator<T>(DecidedBy.ERROR, Combinator::toTuple).start(promises);
    }

    public static <T extends @Nullable Object> Promise<T> allSettled(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.NEITHER, Combinator::tries).start(promises);
    }

    public static <T extends @Nullable Object> Promise<T> any(
            Iterable<? extends Promise<?>> promises, Function<List<Throwable>, Throwable> aggregate) {
        return new Combinator<T>(DecidedBy.VALUE, all -> allRejected(all, aggregate)).start(promises);
    }

    public static <T extends @Nullable Object> Promise<T> race(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.EITHER, none -> empty("race")).start(promises);
    }

    public static <T extends @Nullable Object> Promise<T> select(Iterable<? extends Promise<?>> promises) {
        Combinator<T> select = new Combinator<>(DecidedBy.EITHER, none -> empty("select"));
        select.selectsIn = Objects.requireNonNullElse(Context.running(), Context.EMPTY);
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

    private static Failure allRejected(@Nullable Object[] all, Function<List<Throwable>, Throwable> aggregate) {
        return new Failure(aggregate.apply(Arrays.stream(all)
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
        if (!loop().inLoop()) {
            loop = firstHostOrShared(slots);
        }
        int waiting = 0;
        for (int i = 0; i < slots.length; i++) {
            Cell<?> promise = (Cell<?>) present(slots[i]);
            Object outcome = promise.peekDelivered();
            // The ticks of inputs that have settled would run back to back, so only the last one can be seen.
            if (outcome != null && i < slots.length - 1 && !decidedBy.test(outcome) && !(outcome instanceof Parcel)) {
                slots[i] = promise.claim();
            } else {
                slots[i] = new Input(this, i, promise);
                waiting++;
            }
        }
        outcomes = slots;
        remaining = waiting;
        lastPending = slots.length - 1;
        if (loop().inLoop()) {
            attachInputs(slots);
        } else {
            synchronized (this) { // the loop may decide meanwhile, and must find them all attached when it lets go
                attachInputs(slots);
            }
        }
        return this;
    }

    private static Loop firstHostOrShared(@Nullable Object[] promises) {
        Loop shared = Loop.shared();
        for (Object promise : promises) {
            Loop forSteps = ((Cell<?>) present(promise)).loopForSteps(null);
            if (forSteps != shared) {
                return forSteps;
            }
        }
        return shared;
    }

    private static void attachInputs(@Nullable Object[] slots) {
        for (Object slot : slots) {
            if (slot instanceof Input input) {
                present(input.source).attach(input);
            }
        }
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
        Object outcome = settled.outcome();
        if (slots == null || !isPending()) {
            comeTooLate(settled);
            return null;
        }
        boolean decides = decidedBy.test(outcome);
        if (input.index != COUNTED) {
            slots[input.index] = decides ? Outcomes.NULL : outcome;
            hasParcels |= outcome instanceof Parcel;
            remaining--;
        }
        if (!decides && remaining > absorbedElsewhere) {
            return null;
        }
        outcomes = null;
        if (!decides) {
            return settleLast(
                    Parcel.madeFrom(hasParcels ? Parcel.among(slots) : List.of(), summary.apply(slots)), here);
        }
        letGo(slots, outcome);
        return settleLastFrom(settled, Outcomes.passedOn(outcome), here);
    }

    private void comeTooLate(Cell<?> settled) {
        if (laterErrors != null) {
            settled.ignore();
            if (settled.outcome() instanceof Failure failure) {
                laterErrors.accept(failure);
            }
        } else {
            settled.unclaim();
        }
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

    /**
     * Lets go of the other inputs, before the result is out, so that their values are back in place for whoever gets it.
     * That cancels nothing (C7), unless this is a {@code select} (C11).
     */
    private void letGo(@Nullable Object[] slots, Object decider) {
        Consumer<Failure> later = decidedBy == DecidedBy.ERROR
                ? Unhandled.afterGatherFailed(((Failure) decider).error, loop())
                : handled -> {};
        laterErrors = later;
        synchronized (this) {
            forEachInput(slots, input -> input.withSource(source -> source.passLaterErrorsTo(later)));
        }
        Context context = selectsIn;
        selectsIn = null;
        if (context != null) {
            Slot.stopWithin(context, (walk, stopped) -> forEachInput(slots, input -> walk.withdraw(input, stopped)));
            return;
        }
        forEachInput(
                slots,
                input -> input.withSource(source -> {
                    if (!source.leave(input)) {
                        input.giveValueBack();
                    }
                }));
        if (decidedBy == DecidedBy.ERROR) {
            Outcomes.unclaimAll(slots, loop());
        }
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        @Nullable Object[] slots = outcomes;
        if (slots == null) {
            return; // the loop was just deciding, and gives up all that it had
        }
        forEachInput(slots, input -> walk.withdraw(input, stopped));
        walk.onLoop(loop(), stopped, onLoop -> {
            if (outcomes != null) {
                outcomes = null;
                Outcomes.unclaimAll(slots, loop());
            }
        });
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

        /** An error or a value in transit takes its tick, which finds out whether it is still wanted. */
        @Override
        protected boolean absorbs(Object outcome) {
            return !(outcome instanceof Failure || outcome instanceof Parcel) && !owner.decidedBy.test(outcome);
        }

        @Override
        protected void absorb(Object outcome) {
            owner.absorb(this, outcome);
        }
    }
}
