package dev.thenable.promise;

import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import io.vavr.CheckedFunction1;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Acquires, uses and releases (C5). Cancelling this promise reaches the use, and neither of the other two. */
final class Using<T extends @Nullable Object> extends Follower<T> {
    private Using(Loop loop) {
        super(loop);
    }

    static <R extends @Nullable Object, T extends @Nullable Object> Promise<T> start(
            Cell<R> acquire,
            CheckedFunction1<? super R, ? extends Promise<?>> use,
            CheckedFunction1<? super R, ? extends Promise<?>> release) {
        Using<T> promise = new Using<>(Loop.current());
        acquire.attach(promise.new Acquisition<R>(use, release));
        return promise;
    }

    static Promise<?> close(@Nullable AutoCloseable resource) throws Exception {
        if (resource != null) {
            resource.close();
        }
        return Promise.resolve();
    }

    /** A reaction of its own, so that it stays attached when the promise is cancelled. */
    private final class Acquisition<R extends @Nullable Object> extends Reaction {
        private final CheckedFunction1<? super R, ? extends Promise<?>> use;
        private final CheckedFunction1<? super R, ? extends Promise<?>> release;

        Acquisition(
                CheckedFunction1<? super R, ? extends Promise<?>> use,
                CheckedFunction1<? super R, ? extends Promise<?>> release) {
            super(Using.this.loop);
            this.use = use;
            this.release = release;
        }

        @Override
        public @Nullable Job run(Loop here) {
            Cell<?> acquired = takeSource();
            if (acquired.outcome() instanceof Failure) {
                return passOn(acquired, here);
            }
            R resource = Outcomes.<R>value(acquired.outcome());
            Release released = new Release(here, () -> release.apply(resource));
            startUse(resource, here).attach(released);
            followAtOnce(released);
            if (peek() instanceof Failure cancelled) {
                Cancellation.withdrawNow(Using.this, cancelled.ending);
            }
            return null;
        }

        @Override
        Cell<?> serves() {
            return Using.this;
        }

        private Cell<?> startUse(R resource, Loop here) {
            try {
                return isPending() ? toFollow(use.apply(resource)) : Cell.fulfilled(null);
            } catch (Throwable error) {
                return Cell.rejected(error, here);
            }
        }

        @Override
        public @Nullable Job runOrphaned(Loop shared) {
            Cancellation.cancelForClosedLoop(Using.this);
            return run(shared);
        }
    }

    private static final class Release extends Finally<@Nullable Object> {
        Release(Loop loop, Work<?> release) {
            super(loop, release);
        }

        /** As in try-with-resources, the use's error wins. But nobody reads a cancellation, so that doesn't. */
        @Override
        Object cleanupFailed(Object useOutcome, Failure releaseFailure) {
            if (!(useOutcome instanceof Failure failure) || failure.error instanceof CancellationException) {
                return releaseFailure;
            }
            if (failure.error != releaseFailure.error) {
                failure.error.addSuppressed(releaseFailure.error);
            }
            return failure;
        }
    }
}
