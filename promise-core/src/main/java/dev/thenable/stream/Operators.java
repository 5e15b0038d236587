package dev.thenable.stream;

import dev.thenable.promise.Promise;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedPredicate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators that start no work of their own. */
final class Operators {
    private Operators() {}

    record Mapping<T extends @Nullable Object>(Stage upstream, CheckedFunction1<? super T, ?> fn) implements Stage {
        @Override
        public @Nullable Object poll() throws Throwable {
            Object polled = upstream.poll();
            return polled instanceof Signal ? polled : fn.apply(Stage.<T>item(polled));
        }

        @Override
        public Promise<?> release() {
            return upstream.tryRelease();
        }
    }

    record Filtering<T extends @Nullable Object>(Stage upstream, CheckedPredicate<? super T> keep) implements Stage {
        @Override
        public @Nullable Object poll() throws Throwable {
            Object polled = upstream.poll();
            return polled instanceof Signal || keep.test(Stage.<T>item(polled)) ? polled : AGAIN;
        }

        @Override
        public Promise<?> release() {
            return upstream.tryRelease();
        }
    }

    static final class Taking implements Stage {
        private final Stage upstream;
        private long remaining;
        private @Nullable Promise<?> released;

        Taking(Stage upstream, long count) {
            this.upstream = upstream;
            this.remaining = count;
        }

        @Override
        public @Nullable Object poll() throws Throwable {
            if (remaining == 0) {
                return END;
            }
            Object polled = upstream.poll();
            if (!(polled instanceof Signal) && --remaining == 0) {
                released = upstream.tryRelease(); // now: a consumer that counts may never ask for the end
            }
            return polled;
        }

        @Override
        public Promise<?> release() {
            return released != null ? released : upstream.tryRelease();
        }
    }

    static final class Batching implements Stage {
        /** A huge size must not cost memory before there are items to fill it. */
        private static final int MAX_PRESIZE = 1024;

        private final Stage upstream;
        private final int size;
        private ArrayList<@Nullable Object> batch = new ArrayList<>();
        private boolean ended;

        Batching(Stage upstream, int size) {
            this.upstream = upstream;
            this.size = size;
        }

        @Override
        public Object poll() throws Throwable {
            Object polled = ended ? END : upstream.poll();
            if (polled == END) {
                ended = true;
                return batch.isEmpty() ? END : takeBatch();
            }
            if (polled instanceof Signal) {
                return polled;
            }
            batch.ensureCapacity(Math.min(size, MAX_PRESIZE));
            batch.add(polled);
            return batch.size() == size ? takeBatch() : AGAIN;
        }

        private Object takeBatch() {
            List<@Nullable Object> full = batch;
            batch = new ArrayList<>();
            return Collections.unmodifiableList(full);
        }

        @Override
        public Promise<?> release() {
            return upstream.tryRelease();
        }
    }
}
