package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import java.util.ArrayList;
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

    private @Nullable Pipeline reader;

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
        reader = poller.pipeline;
        Entry next = settled.poll();
        if (next == null) {
            return unread.isEmpty() ? END : bell.await();
        }
        unread.remove(next);
        return poller.valueOf(next.promise);
    }

    @Override
    public Promise<?> release(int depth) {
        List<Promise<?>> claimed = new ArrayList<>();
        for (Entry entry : unread) {
            if (!entry.watch.stop()) {
                claimed.add(entry.promise);
            }
        }
        for (Promise<?> promise : claimed) {
            if (reader == null || !reader.hasPassedOnErrorOf(promise)) {
                ((Cell<?>) promise).unclaim(); // a value goes back, and an error is unhandled unless others have it
            }
        }
        Releases stopping = new Releases();
        unread.forEach(entry -> stopping.add(Stage.abandon(entry.promise)));
        unread.clear();
        settled.clear();
        return stopping.all();
    }
}
