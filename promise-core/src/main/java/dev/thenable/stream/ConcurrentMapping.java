package dev.thenable.stream;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Slot;
import io.vavr.CheckedFunction1;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The operator behind {@link AsyncStream#mapConcurrent} and {@link AsyncStream#mapUnordered}: a window of work. */
final class ConcurrentMapping<T extends @Nullable Object> implements Stage {
    private final Bell bell = new Bell();
    private final Inlet inlet;
    private final int limit;
    private final boolean ordered;
    private final CheckedFunction1<? super T, ? extends Promise<?>> start;

    /** Work that is started and not yet read, oldest first. */
    private final Set<Started> window = new LinkedHashSet<>();

    /** Unless ordered: work that has its value, in that order. Any thread adds, like the next two. */
    private final Queue<Started> finished = new ConcurrentLinkedQueue<>();

    private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

    /** Items that have been read, and whose work is still running although a timeout has stopped it (C12). */
    private final AtomicInteger stillStopping = new AtomicInteger();

    private @Nullable Pipeline reader;
    private @Nullable Throwable thrown;

    /** It has one claim on the outcome of its work. */
    private static final class Started {
        final Slot slot;
        final Cell<?> work;

        /** Null if it was born settled. */
        @Nullable
        Watch watch;

        Started(Slot slot) {
            this.slot = slot;
            this.work = slot.work();
        }
    }

    ConcurrentMapping(
            Stage upstream, int limit, boolean ordered, CheckedFunction1<? super T, ? extends Promise<?>> start) {
        this.inlet = new Inlet(upstream, bell::ring);
        this.limit = limit;
        this.ordered = ordered;
        this.start = start;
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        throwIfFailed();
        Object polled = window.size() + stillStopping.get() < limit ? inlet.poll(poller) : Inlet.WAITING;
        if (!(polled instanceof Signal)) {
            T item = poller.<T>use(polled);
            Slot slot = Slot.start(() -> Checks.returned(start.apply(item), "The function that starts the work"));
            if (window.isEmpty() && (!ordered || limit == 1) && slot.work().state() == Promise.State.FULFILLED) {
                slot.work().claim();
                return read(slot, poller);
            }
            reader = poller.pipeline;
            add(new Started(slot));
            throwIfFailed();
            return AGAIN;
        }
        Started next = ordered ? oldestIfReady() : finished.poll();
        if (next != null) {
            window.remove(next);
            return read(next.slot, poller);
        }
        if (polled == END && window.isEmpty()) {
            return inlet.end();
        }
        return polled == AGAIN ? AGAIN : bell.await();
    }

    private @Nullable Started oldestIfReady() {
        Started oldest = window.isEmpty() ? null : window.iterator().next();
        return oldest != null && oldest.work.state() == Promise.State.FULFILLED ? oldest : null;
    }

    private void throwIfFailed() throws Throwable {
        Throwable failure = firstFailure.get();
        if (failure != null) {
            thrown = failure;
            throw failure;
        }
    }

    private @Nullable Object read(Slot slot, Poller poller) throws Throwable {
        if (!slot.tryRelease()) {
            stillStopping.incrementAndGet();
            slot.whenFree(() -> {
                stillStopping.decrementAndGet();
                bell.ring();
            });
        }
        return poller.valueOf(slot.work());
    }

    private void add(Started started) {
        window.add(started);
        if (started.work.isPending()) {
            started.watch = new Watch(started.work, (value, error) -> {
                settled(started, error);
                bell.ring();
            });
        } else {
            settled(started, started.work.claim() instanceof Failure failure ? failure.error : null);
        }
    }

    private void settled(Started started, @Nullable Throwable error) {
        if (error != null) {
            firstFailure.compareAndSet(null, error);
        } else if (!ordered) {
            finished.add(started);
        }
    }

    /** The work goes first, since it may be using the source. */
    @Override
    public Promise<?> release(int depth) {
        inlet.stop();
        Releases stopping = new Releases();
        for (Started started : window) {
            if (started.watch == null || !started.watch.stop()) {
                giveUp(started.work);
            }
        }
        for (Started started : window) {
            stopping.add(Stage.abandon(started.work));
            started.slot.release(() -> {});
        }
        window.clear();
        finished.clear();
        Promise<?> stopped = stopping.all();
        return stopped.state() == Promise.State.FULFILLED
                ? inlet.release(depth)
                : stopped.finallyThen(() -> inlet.release(0));
    }

    /** For an outcome that no read will get. An error is reported, unless somebody else has it (E3). */
    @SuppressWarnings("ReferenceEquality") // the very same error
    private void giveUp(Cell<?> work) {
        if (!(work.outcome() instanceof Failure failure)) {
            work.unclaim();
        } else if (failure.error != thrown && (reader == null || !reader.hasPassedOnErrorOf(work))) {
            failure.passedOn().reportLate(Loop.current());
        }
    }
}
