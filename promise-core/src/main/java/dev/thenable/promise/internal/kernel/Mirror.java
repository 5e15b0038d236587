package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Loop;
import org.jspecify.annotations.Nullable;

/**
 * A promise that only repeats its source's outcome, and so need not be attached while nobody waits for it. It catches
 * up when somebody looks. One that is made for each round of a loop then leaves nothing behind on its source (C2).
 */
public abstract class Mirror<T extends @Nullable Object> extends Follower<T> {
    protected Mirror(Loop loop) {
        super(loop);
    }

    /** Whether it comes off its source when it has no consumer. Catching up recurses, so few in a row may. */
    protected abstract boolean detaches(boolean shielded);

    @Override
    protected final void consumerLeft() {
        Cell<?> from = source;
        if (from != null && withConsumers(consumers -> tryDetach(from, consumers))) {
            from.consumerLeft();
        }
    }

    private boolean tryDetach(Cell<?> from, Consumers consumers) {
        if (!consumers.isEmpty() || !detaches(consumers.shields > 0)) {
            return false;
        }
        if (consumers.laterErrors != null) {
            from.passLaterErrorsTo(consumers.laterErrors);
        }
        if (!from.remove(this)) {
            return false;
        }
        source = null;
        return replaceState(consumers, new Detached(from, consumers));
    }

    private static final class Detached extends StandIn {
        private final Cell<?> source;
        private final Consumers consumers;

        Detached(Cell<?> source, Consumers consumers) {
            this.source = source;
            this.consumers = consumers;
        }

        @Override
        void update(Cell<?> mirror, boolean putBack) {
            Object outcome = source.peek();
            if (outcome != null) {
                mirror.replaceState(this, Outcomes.copy(outcome));
            } else if (putBack && mirror.replaceState(this, consumers)) {
                source.attach(mirror);
            }
        }
    }
}
