package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The source behind {@link AsyncStream#asCompleted}. It listens from the start, or the order would be lost. */
final class Completions implements Stage {
    private final Bell bell = new Bell();

    /** Not yet read. */
    private final Set<Entry> unread = new LinkedHashSet<>();

    /** Any thread adds. */
    private final Queue<Entry> settled = new ConcurrentLinkedQueue<>();

    private final class Entry {
        final Promise<?> promise;
        final Watch watch;

        Entry(Promise<?> promise) {
            this.promise = promise;
            this.watch = new Watch(promise, (value, error) -> {
                settled.add(this);
                bell.ring();
            });
        }
    }

    Completions(List<? extends Promise<?>> promises) {
        promises.forEach(promise -> unread.add(new Entry(promise)));
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        Entry next = settled.poll();
        if (next == null) {
            return unread.isEmpty() ? END : bell.await();
        }
        unread.remove(next);
        var unused = Stage.isReady(next.promise);
        return next.promise.resultNow();
    }

    @Override
    public Promise<?> release(int depth) {
        List<Entry> rejected = unread.stream()
                .filter(entry -> entry.promise.state() == Promise.State.REJECTED)
                .toList();
        unread.forEach(entry -> entry.watch.stop());
        Releases stopping = new Releases();
        unread.forEach(entry -> stopping.add(Stage.abandon(entry.promise)));
        for (Entry entry : rejected) {
            // Neither the watch nor the wait for its end has handled the error (E3).
            Cell<?> promise = (Cell<?>) entry.promise;
            promise.unclaim();
            promise.unclaim();
        }
        unread.clear();
        settled.clear();
        return stopping.all();
    }
}
