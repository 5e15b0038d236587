package dev.thenable.stream;

import dev.thenable.promise.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operator behind both forms of {@link AsyncStream#batch}. */
final class Batching implements Stage {
    /** A huge size must not cost memory before there are items to fill it. */
    private static final int MAX_PRESIZE = 1024;

    private final Bell bell = new Bell();
    private final Inlet inlet;
    private final int size;
    private final @Nullable Countdown maxWait;
    private List<@Nullable Object> batch = List.of();

    Batching(Stage upstream, int size, @Nullable Duration maxWait) {
        this.inlet = new Inlet(upstream, bell::ring);
        this.size = size;
        this.maxWait = maxWait == null ? null : new Countdown(maxWait, bell);
    }

    /** Items that are ready join the batch even when its time is up, so a limit of zero means "what there is now". */
    @Override
    public Object poll(Poller poller) throws Throwable {
        Object polled = inlet.poll(poller);
        if (!(polled instanceof Signal signal)) {
            add(poller.<@Nullable Object>use(polled));
            return batch.size() == size ? takeBatch() : AGAIN;
        }
        if (signal == END) {
            return batch.isEmpty() ? inlet.end() : takeBatch();
        }
        if (maxWait != null && !batch.isEmpty()) {
            if (maxWait.isOver()) {
                return takeBatch();
            }
            if (signal == Inlet.WAITING) {
                maxWait.arm();
            }
        }
        return signal == AGAIN ? AGAIN : bell.await();
    }

    private void add(@Nullable Object item) {
        if (batch.isEmpty()) {
            batch = new ArrayList<>(Math.min(size, MAX_PRESIZE));
            if (maxWait != null) {
                maxWait.restart();
            }
        }
        batch.add(item);
    }

    private Object takeBatch() {
        List<@Nullable Object> full = batch;
        batch = List.of();
        if (maxWait != null) {
            maxWait.disarm();
        }
        return Collections.unmodifiableList(full);
    }

    @Override
    public Promise<?> release(int depth) {
        var unused = takeBatch();
        return inlet.release(depth);
    }
}
