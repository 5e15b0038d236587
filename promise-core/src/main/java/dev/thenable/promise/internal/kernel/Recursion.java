package dev.thenable.promise.internal.kernel;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps recursion through {@code then} in constant memory (L4). Each round's promise only follows the next, so it is
 * taken out of the chain and counted. The count gives back the tick that each would have taken (O2).
 *
 * <pre>
 *  outer &lt;- round 1 &lt;- round 2 &lt;- ... &lt;- round n &lt;- current
 *  outer &lt;- [ Span: rounds 1 to n ] Head &lt;----------- current
 * </pre>
 *
 * <p>Nothing points to a round that was taken out, but it points here. If somebody has kept it, and attaches to it or
 * cancels it, it is put back, which splits its span. Any thread may do that; this object's lock guards the spans.
 */
final class Recursion {
    /** The state of a promise that was taken out. */
    private final class Round extends StandIn {
        final long number;

        Round(long number) {
            this.number = number;
        }

        @Override
        void update(Cell<?> promise, boolean putBack) {
            Recursion.this.update(promise, this, putBack);
        }
    }

    /** By the number of their first rounds. */
    private final TreeMap<Long, Span> spans = new TreeMap<>();

    private Recursion() {}

    /** On its loop. Puts an empty span between a promise and the one that it has begun to follow. */
    static void begin(Follower<?> outer, Cell<?> current) {
        Recursion recursion = new Recursion();
        Span span = recursion.newSpan(outer.loop(), 1, 0);
        if (current.replaceState(outer, new Head(span, current))) {
            var unused = span.enlist(outer);
        }
    }

    private synchronized Span newSpan(Loop loop, long first, long last) {
        Span span = new Span(this, loop, first, last);
        spans.put(first, span);
        return span;
    }

    /** Brings a promise that was taken out up to date: it gets its outcome, or else if need be its place in the chain. */
    private synchronized void update(Cell<?> promise, Round round, boolean putBack) {
        if (!promise.hasState(round)) {
            return;
        }
        Span span = present(spans.floorEntry(round.number)).getValue();
        Object outcome = span.outcomeOf(round.number);
        if (outcome != null) {
            promise.replaceState(round, outcome);
        } else if (putBack) {
            Span later = newSpan(span.loop(), round.number + 1, span.last);
            later.arrived = span.arrived;
            later.head = span.head;
            present(later.head).span = later;
            var unused = later.enlist(promise);
            span.last = round.number - 1;
            span.arrived = null;
            Head head = new Head(span, promise);
            promise.countWait(head, 1);
            promise.replaceState(round, head);
        }
    }

    /** Stands for the rounds from {@code first} to {@code last}, and settles when the first of them would have. */
    private static final class Span extends Cell<@Nullable Object> {
        final Recursion recursion;
        final long first;

        /** Counts down as the outcome passes. */
        long last;

        /** The outcome of the rounds after {@link #last}, once it has begun to pass. */
        @Nullable
        Object arrived;

        /** Null once that has done its work. */
        @Nullable
        Head head;

        Span(Recursion recursion, Loop loop, long first, long last) {
            super(loop);
            this.recursion = recursion;
            this.first = first;
            this.last = last;
        }

        @Nullable
        Object outcomeOf(long round) {
            if (round <= last) {
                return peek(); // only a cancellation settles a span that has rounds left
            }
            return Outcomes.copy(present(arrived));
        }

        @Override
        protected void stop(Cancellation walk, Owner stopped) {
            Head attached;
            synchronized (recursion) {
                attached = head;
            }
            if (attached != null) {
                walk.withdraw(attached, stopped);
            }
        }

        @Override
        protected void forEachSource(int limit, Consumer<Cell<?>> action) {
            Head attached = head;
            if (attached != null) {
                attached.withSource(action);
            }
        }
    }

    /** A span's reaction. It is an object of its own, so that splitting a span leaves the promises around it alone. */
    static final class Head extends Reaction {
        private final Recursion recursion;
        private Span span;

        private Head(Span span, Cell<?> source) {
            super(span.loop);
            this.recursion = span.recursion;
            this.span = span;
            this.source = source;
            span.head = this;
        }

        /** Without the lock, since a span from just before a split leads to the same promises. */
        @Override
        Cell<?> promiseToSettle() {
            return span;
        }

        /** On the loop. Its source has begun to follow the next round, and is taken out if nobody gets in between. */
        void takeOut(Follower<?> promise, Cell<?> next) {
            synchronized (recursion) {
                Round round = recursion.new Round(span.last + 1);
                if (!span.isPending() || !promise.replaceState(this, round)) {
                    return;
                }
                source = next;
                if (next.replaceState(promise, this)) {
                    promise.source = null;
                    promise.countWait(this, -1);
                    span.last++;
                } else {
                    source = promise;
                    promise.replaceState(round, this);
                }
            }
        }

        /** Takes one tick for each round, unless nobody could see them. */
        @Override
        public @Nullable Job run(Loop here) {
            Span passing;
            boolean hadRounds;
            synchronized (recursion) {
                passing = span;
                hadRounds = passing.last >= passing.first;
                if (hadRounds && passing.isPending()) {
                    passing.arrived = present(source).outcome();
                    passing.last = here.hasNoMicrotasks() ? passing.first - 1 : passing.last - 1;
                    if (passing.last >= passing.first) {
                        return this;
                    }
                }
                passing.head = null;
            }
            Cell<?> settled = takeSource();
            Job outer = passing.settleLastFrom(settled, Outcomes.passedOn(settled.outcome()), here);
            return hadRounds || outer == null ? outer : outer.run(here);
        }
    }
}
