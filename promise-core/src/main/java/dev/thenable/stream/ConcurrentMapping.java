package dev.thenable.stream;

import dev.thenable.promise.Promise;
import io.vavr.CheckedFunction1;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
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
    private volatile boolean released;

    private static final class Started {
        final Promise<?> work;

        /** Null if it was born fulfilled. */
        @Nullable
        Watch watch;

        Started(Promise<?> work) {
            this.work = work;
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
        Throwable failure = firstFailure.get();
        if (failure != null) {
            firstFailure.set(null);
            throw failure;
        }
        Object polled = window.size() < limit ? inlet.poll(poller) : Inlet.WAITING;
        if (!(polled instanceof Signal)) {
            Promise<?> work = Checks.returned(start.apply(Stage.<T>item(polled)), "The function that starts the work");
            if (window.isEmpty() && (!ordered || limit == 1) && work.state() == Promise.State.FULFILLED) {
                return work.resultNow();
            }
            add(work);
            return AGAIN;
        }
        Started next = ordered ? oldestIfReady() : finished.poll();
        if (next != null) {
            window.remove(next);
            return next.work.resultNow();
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

    private void add(Promise<?> work) throws Throwable {
        Started started = new Started(work);
        window.add(started);
        if (!Stage.isReady(work)) {
            started.watch = new Watch(work, (value, error) -> settled(started, error));
        } else if (!ordered) {
            finished.add(started);
        }
    }

    private void settled(Started started, @Nullable Throwable error) throws Throwable {
        boolean kept = error != null && firstFailure.compareAndSet(null, error);
        if (error == null && !ordered && !released) {
            finished.add(started);
        }
        bell.ring();
        if (!kept) {
            Pipeline.report(error); // a read takes only the first
        } else if (released) {
            Pipeline.report(firstFailure.getAndSet(null)); // unless the release has just taken it
        }
    }

    /** The work goes first, since it may be using the source. */
    @Override
    public Promise<?> release(int depth) {
        released = true;
        Pipeline.reportUnread(firstFailure.getAndSet(null));
        inlet.stop();
        List<Promise<?>> stopping = new ArrayList<>();
        for (Started started : window) {
            if (started.watch != null) {
                started.watch.stop();
            }
            if (started.work.state() != Promise.State.FULFILLED) {
                stopping.add(Stage.abandon(started.work));
            }
        }
        window.clear();
        finished.clear();
        return stopping.isEmpty()
                ? inlet.release(depth)
                : Promise.<@Nullable Object>gather(stopping).finallyThen(() -> inlet.release(0));
    }
}
