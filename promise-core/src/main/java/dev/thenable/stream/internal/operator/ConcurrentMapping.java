package dev.thenable.stream.internal.operator;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Slot;
import dev.thenable.stream.internal.pipeline.Authored;
import dev.thenable.stream.internal.pipeline.Awaited;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Releases;
import dev.thenable.stream.internal.pipeline.Stage;
import dev.thenable.stream.internal.pipeline.StreamErrors;
import io.vavr.CheckedFunction1;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Starts work for a window of items, and gives the values in the items' order or as they come. */
public final class ConcurrentMapping<T extends @Nullable Object> extends Buffering {
    private final int limit;
    private final boolean ordered;
    private final CheckedFunction1<T, Slot> start;

    /** Work that is started and not yet read, oldest first. */
    private final Map<Awaited, Slot> window = new LinkedHashMap<>();

    /** Unless ordered: work that has its value, in that order. Any thread adds, like the next two. */
    private final Queue<Awaited> finished = new ConcurrentLinkedQueue<>();

    private final AtomicReference<@Nullable Awaited> firstFailed = new AtomicReference<>();

    /** Items that have been read, and whose work is still running although a timeout has stopped it (C12). */
    private final AtomicInteger stillStopping = new AtomicInteger();

    /** @param start from {@link #starting} */
    public ConcurrentMapping(Stage upstream, int limit, boolean ordered, CheckedFunction1<T, Slot> start) {
        super(upstream);
        this.limit = limit;
        this.ordered = ordered;
        this.start = start;
    }

    public static <T extends @Nullable Object> CheckedFunction1<T, Slot> starting(
            CheckedFunction1<? super T, ? extends Promise<?>> start) {
        return Authored.<T, Slot>function(item ->
                Slot.start(() -> StreamErrors.returned(start.apply(item), "The function that starts the work")));
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        listen(poll);
        Awaited failed = firstFailed.get();
        if (failed != null) {
            return failed.take(poll);
        }
        Object polled = window.size() + stillStopping.get() < limit ? pollUpstream(poll) : WAIT;
        if (!(polled instanceof Signal)) {
            return startWork(poll.<T>use(polled), poll);
        }
        Awaited next = ordered ? oldestIfReady() : finished.poll();
        if (next != null) {
            free(present(window.remove(next)));
            return next.take(poll);
        }
        if (polled == END) {
            return window.isEmpty() ? end() : WAIT;
        }
        return polled;
    }

    private @Nullable Object startWork(T item, Poll poll) throws Throwable {
        Slot slot = start.apply(item);
        if (window.isEmpty() && (!ordered || limit == 1) && slot.work().state() == Promise.State.FULFILLED) {
            free(slot);
            return Awaited.takeNow(slot.work(), poll);
        }
        Awaited work = new Awaited(slot.work(), this::settled);
        window.put(work, slot);
        return work.hasFailed() ? work.take(poll) : AGAIN;
    }

    private void settled(Awaited work) {
        if (work.hasFailed()) {
            firstFailed.compareAndSet(null, work);
        } else if (!ordered) {
            finished.add(work);
        }
        wake();
    }

    private @Nullable Awaited oldestIfReady() {
        Awaited oldest = window.isEmpty() ? null : window.keySet().iterator().next();
        return oldest == null || oldest.isPending() ? null : oldest;
    }

    private void free(Slot slot) {
        if (!slot.tryRelease()) {
            stillStopping.incrementAndGet();
            slot.whenFree(() -> {
                stillStopping.decrementAndGet();
                wake();
            });
        }
    }

    @Override
    Promise<?> clear(Poll poll) {
        List<Promise<?>> stopping = window.keySet().stream()
                .<Promise<?>>map(work -> work.abandon(poll))
                .toList();
        window.values().forEach(Slot::tryRelease);
        window.clear();
        finished.clear();
        return Releases.all(stopping);
    }
}
