package dev.thenable.promise;

import static dev.thenable.loop.internal.Arguments.required;
import static dev.thenable.loop.internal.Fields.present;

import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code gather}, {@code allSettled}, {@code any} and {@code race}: decided by one input, or else by all (O2, C7). */
final class Combinator<T extends @Nullable Object> extends Cell<T> {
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

    private final DecidedBy decidedBy;

    /** Makes the outcome from all the inputs' outcomes, when none of them has decided. */
    private final Function<@Nullable Object[], Object> summary;

    /** Null once settled, like the inputs. A canceller clears both from any thread, so read them once. */
    private @Nullable Object @Nullable [] outcomes;

    private @Nullable List<Input> inputs;

    /** On the loop only, once the first input is attached. */
    private int remaining;

    private Combinator(DecidedBy decidedBy, Function<@Nullable Object[], Object> summary) {
        super(Loop.current());
        this.decidedBy = decidedBy;
        this.summary = summary;
    }

    static <T extends @Nullable Object> Promise<T> gather(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.ERROR, Outcomes::values).start(promises);
    }

    static <T> Promise<T> gather(Function<List<@Nullable Object>, ?> toTuple, Promise<?>... promises) {
        return new Combinator<T>(DecidedBy.ERROR, all -> toTuple.apply(Outcomes.values(all)))
                .start(Arrays.asList(promises));
    }

    static <T extends @Nullable Object> Promise<T> allSettled(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.NEITHER, Combinator::tries).start(promises);
    }

    static <T extends @Nullable Object> Promise<T> any(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.VALUE, Combinator::allRejected).start(promises);
    }

    static <T extends @Nullable Object> Promise<T> race(Iterable<? extends Promise<?>> promises) {
        return new Combinator<T>(DecidedBy.EITHER, none -> emptyRace()).start(promises);
    }

    private static Object tries(@Nullable Object[] all) {
        Arrays.setAll(all, i -> Outcomes.toTry(present(all[i])));
        return Outcomes.listOf(all);
    }

    private static Failure allRejected(@Nullable Object[] all) {
        return new Failure(new AggregateException(Arrays.stream(all)
                .map(outcome -> ((Failure) present(outcome)).error)
                .toList()));
    }

    private static Failure emptyRace() {
        return new Failure(new IllegalArgumentException(
                "race() was given no promises, so it would never settle. Pass at least one."));
    }

    private Promise<T> start(Iterable<? extends Promise<?>> promises) {
        @Nullable Object[] slots = snapshot(promises);
        if (slots.length == 0) {
            settle(summary.apply(slots));
            return this;
        }
        List<Input> waiting = new ArrayList<>(slots.length);
        for (int i = 0; i < slots.length; i++) {
            Cell<?> promise = (Cell<?>) present(slots[i]);
            Object outcome = promise.peekDelivered();
            // The ticks of inputs that have settled would run back to back, so only the last one can be seen.
            if (outcome != null && i < slots.length - 1 && !decidedBy.test(outcome)) {
                promise.claim();
                slots[i] = outcome;
            } else {
                waiting.add(new Input(this, i));
            }
        }
        outcomes = slots;
        inputs = waiting;
        remaining = waiting.size();
        for (Input input : waiting) {
            ((Cell<?>) present(slots[input.index])).attach(input);
        }
        if (!isPending()) {
            letGo(waiting); // the loop decided while this thread was still attaching
        }
        return this;
    }

    private static @Nullable Object[] snapshot(Iterable<? extends Promise<?>> promises) {
        @Nullable Object[] all = Iterables.toArray(required(promises, "promises"));
        for (int i = 0; i < all.length; i++) {
            if (all[i] == null) {
                throw new NullPointerException(
                        "The promise at index " + i + " is null. Use Promise.resolve(null) for a null value.");
            }
        }
        return all;
    }

    private @Nullable Job accept(int index, Cell<?> settled, Loop here) {
        @Nullable Object[] slots = outcomes;
        if (slots == null || !isPending()) {
            if (wasCancelled()) {
                settled.unclaim();
            }
            return null;
        }
        Object outcome = settled.outcome();
        boolean decides = decidedBy.test(outcome);
        slots[index] = outcome;
        if (--remaining > 0 && !decides) {
            return null;
        }
        Job next = settleLast(decides ? Outcomes.passedOn(outcome) : summary.apply(slots), here);
        if (!wasCancelled()) {
            List<Input> others = takeInputs();
            if (remaining > 0) {
                letGo(others);
            }
        }
        return next;
    }

    /** Being decided cancels nothing, and leaves nothing attached (C7). */
    private static void letGo(List<Input> inputs) {
        for (Input input : inputs) {
            Cell<?> source = input.source;
            if (source != null) {
                source.markHandled();
                source.remove(input);
            }
        }
    }

    @Override
    void stop(Cancellation walk, Ending ending) {
        takeInputs().forEach(input -> walk.withdraw(input, ending));
    }

    private List<Input> takeInputs() {
        List<Input> all = present(inputs);
        inputs = null;
        outcomes = null;
        return all;
    }

    private static final class Input extends Reaction {
        private final Combinator<?> owner;
        final int index;

        Input(Combinator<?> owner, int index) {
            super(owner.loop);
            this.owner = owner;
            this.index = index;
        }

        @Override
        public @Nullable Job run(Loop here) {
            return owner.accept(index, takeSource(), here);
        }
    }
}
