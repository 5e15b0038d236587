package dev.thenable.stream.internal.source;

import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.pipeline.Awaited;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Releases;
import dev.thenable.stream.internal.pipeline.Stage;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The values of promises as they settle. It listens from the start, or the order would be lost. */
public final class Completions extends Stage {
    private final Set<Awaited> unread = new LinkedHashSet<>();

    /** Any thread adds. */
    private final Queue<Awaited> settled = new ConcurrentLinkedQueue<>();

    public Completions(List<? extends Promise<?>> promises) {
        for (Promise<?> promise : promises) {
            unread.add(new Awaited(promise, done -> {
                settled.add(done);
                wake();
            }));
        }
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        listen(poll);
        Awaited next = settled.poll();
        if (next == null) {
            return unread.isEmpty() ? END : WAIT;
        }
        unread.remove(next);
        return next.take(poll);
    }

    @Override
    protected Promise<?> release(Poll poll) {
        List<Promise<?>> stopping =
                unread.stream().<Promise<?>>map(promise -> promise.leave(poll)).toList();
        unread.clear();
        settled.clear();
        return Releases.all(stopping);
    }
}
