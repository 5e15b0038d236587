package dev.thenable.stream;

import dev.thenable.promise.Promise;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedPredicate;
import org.jspecify.annotations.Nullable;

/** The operators that look at one item at a time, and read nothing ahead. */
final class ItemOperators {
    private ItemOperators() {}

    static final class Mapping<T extends @Nullable Object> extends Operator {
        private final CheckedFunction1<? super T, ?> fn;

        Mapping(Stage upstream, CheckedFunction1<? super T, ?> fn) {
            super(upstream);
            this.fn = fn;
        }

        @Override
        public @Nullable Object poll(Poller poller) throws Throwable {
            Object polled = upstream.poll(poller);
            return polled instanceof Signal ? polled : fn.apply(poller.<T>use(polled));
        }
    }

    static final class Filtering<T extends @Nullable Object> extends Operator {
        private final CheckedPredicate<? super T> keep;

        Filtering(Stage upstream, CheckedPredicate<? super T> keep) {
            super(upstream);
            this.keep = keep;
        }

        @Override
        public @Nullable Object poll(Poller poller) throws Throwable {
            Object polled = upstream.poll(poller);
            return polled instanceof Signal || keep.test(Stage.<T>item(polled)) ? polled : AGAIN;
        }
    }

    static final class Dropping extends Operator {
        private long remaining;

        Dropping(Stage upstream, long count) {
            super(upstream);
            this.remaining = count;
        }

        @Override
        public @Nullable Object poll(Poller poller) throws Throwable {
            Object polled = upstream.poll(poller);
            if (remaining == 0 || polled instanceof Signal) {
                return polled;
            }
            remaining--;
            return AGAIN;
        }
    }

    /** Ends the stream early. It releases the source then, since the operators after it may take long to finish. */
    abstract static class Ending extends Operator {
        private @Nullable Promise<?> released;

        Ending(Stage upstream) {
            super(upstream);
        }

        final boolean hasEnded() {
            return released != null;
        }

        final void end(Poller poller) {
            released = upstream.releaseAsCleanup(poller.depth);
            if (poller.readsToEnd() && released.state() != Promise.State.FULFILLED) {
                released.onSettled((done, error) -> {}); // the read will take the error, however late (E3)
            }
        }

        @Override
        public final Promise<?> release(int depth) {
            return released != null ? released : upstream.tryRelease(depth);
        }
    }

    static final class Taking extends Ending {
        private long remaining;

        Taking(Stage upstream, long count) {
            super(upstream);
            this.remaining = count;
        }

        @Override
        public @Nullable Object poll(Poller poller) throws Throwable {
            if (remaining == 0) {
                return END;
            }
            Object polled = upstream.poll(poller);
            if (!(polled instanceof Signal) && --remaining == 0) {
                end(poller); // now: a consumer that counts may never ask for the end
            }
            return polled;
        }
    }

    static final class TakingWhile<T extends @Nullable Object> extends Ending {
        private final CheckedPredicate<? super T> goOn;

        TakingWhile(Stage upstream, CheckedPredicate<? super T> goOn) {
            super(upstream);
            this.goOn = goOn;
        }

        @Override
        public @Nullable Object poll(Poller poller) throws Throwable {
            Object polled = hasEnded() ? END : upstream.poll(poller);
            if (polled instanceof Signal || goOn.test(Stage.<T>item(polled))) {
                return polled;
            }
            end(poller);
            return END;
        }
    }
}
