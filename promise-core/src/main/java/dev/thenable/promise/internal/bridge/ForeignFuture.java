package dev.thenable.promise.internal.bridge;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Mirror;
import dev.thenable.promise.internal.kernel.Outcomes;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one listener on a foreign future, for all the promises that {@code from} has made of it. So it knows when the last
 * of them has left, and a slow future does not collect a listener for each caller that timed out (C2). Any thread.
 */
final class ForeignFuture extends Cell<@Nullable Object> {
    /** By the future's identity hash. Weak, since only the future keeps its listener alive. A clash only costs sharing. */
    private static final Map<Integer, Entry> PENDING = new ConcurrentHashMap<>();

    private static final ReferenceQueue<ForeignFuture> COLLECTED = new ReferenceQueue<>();

    private static final class Entry extends WeakReference<ForeignFuture> {
        final Integer key;

        Entry(Integer key, ForeignFuture listener) {
            super(listener, COLLECTED);
            this.key = key;
        }
    }

    /** The promises that have not been cancelled. */
    private final AtomicInteger waiting = new AtomicInteger();

    // Both are null once it has completed.
    private volatile @Nullable Object future;
    private volatile @Nullable Entry entry;

    /** Counting a future's dependents walks through them all, so it is not done again. */
    private volatile boolean hasOtherDependents;

    /** What looks at a future that may never call {@link #complete}. A newer one relieves it. */
    volatile @Nullable Object poller;

    private ForeignFuture(Object future) {
        super(Loop.current(), true);
        this.future = future;
    }

    /** @param listen has the future call {@link #complete}, unless an earlier call has seen to that */
    static <T extends @Nullable Object> Imported<T> promiseOf(Object future, Consumer<ForeignFuture> listen) {
        StackRoom.require();
        Integer key = System.identityHashCode(future);
        Entry entry = PENDING.get(key);
        ForeignFuture known = entry == null ? null : entry.get();
        if (known != null && known.future == future) {
            return known.new Imported<T>().start();
        }
        ForeignFuture listener = new ForeignFuture(future);
        Imported<T> promise = listener.new Imported<T>().start();
        listen.accept(listener);
        if (listener.isPending()) {
            listener.share(key);
        }
        return promise;
    }

    private void share(Integer key) {
        for (Entry gone; (gone = (Entry) COLLECTED.poll()) != null; ) {
            PENDING.remove(gone.key, gone);
        }
        Entry mine = new Entry(key, this);
        entry = mine;
        PENDING.put(key, mine);
    }

    boolean complete(@Nullable Object value, @Nullable Throwable error) {
        Entry mine = entry;
        future = entry = null;
        poller = null;
        if (mine != null) {
            PENDING.remove(mine.key, mine);
        }
        if (error != null && !isWanted()) {
            passLaterErrorsTo(failure -> {}); // the future's own business, now that nobody here waits
        }
        return settle(error == null ? Outcomes.ofValue(value) : new Failure(error));
    }

    @Override
    protected Registry.Outside outside() {
        return Registry.Outside.FUTURE;
    }

    boolean isWanted() {
        return waiting.get() > 0;
    }

    /** Only a {@link CompletableFuture} can tell who else waits on it. */
    private void cancelIfUnwanted() {
        try {
            if (!isWanted() && !hasOtherDependents && future instanceof CompletableFuture<?> completable) {
                hasOtherDependents = completable.getNumberOfDependents() > 1;
                if (!hasOtherDependents) {
                    completable.cancel(true);
                }
            }
        } catch (UnsupportedOperationException readOnly) {
            // Its maker has ruled cancellation out, as minimalCompletionStage() does.
        }
    }

    @Override
    protected boolean stopsWhenUnwanted() {
        return false;
    }

    /** One caller's promise. It settles on the completing thread, so it needs no turn of its loop. */
    final class Imported<T extends @Nullable Object> extends Mirror<T> {
        /** The context of the code that made it, in which an error is reported. Null once settled. */
        private @Nullable Context context = Context.capture();

        Imported() {
            super(Loop.current());
        }

        Imported<T> start() {
            waiting.incrementAndGet();
            ForeignFuture.this.attach(this);
            return this;
        }

        ForeignFuture listener() {
            return ForeignFuture.this;
        }

        @Override
        protected boolean runsOnLoop() {
            return false;
        }

        @Override
        public void dispatch() {
            Cell<?> settled = takeSource();
            Object outcome = Outcomes.passedOn(settled.outcome());
            if (!settle(outcome instanceof Failure failure ? failure.orIn(context) : outcome)) {
                settled.ignore();
            }
            context = null;
        }

        @Override
        protected boolean detaches(boolean shielded) {
            return shielded;
        }

        /** On the loop, since cancelling runs the future's own code. */
        @Override
        protected void stop(Cancellation walk, Owner stopped) {
            Context within = context == null ? Context.EMPTY : context;
            context = null;
            if (ForeignFuture.this.remove(this)) {
                source = null;
            }
            waiting.decrementAndGet();
            walk.continueOn(
                    loop(),
                    stopped,
                    later -> within.runWithoutFail(ForeignFuture.this::cancelIfUnwanted, loop()::report));
        }
    }
}
