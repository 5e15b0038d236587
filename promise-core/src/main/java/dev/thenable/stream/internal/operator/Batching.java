package dev.thenable.stream.internal.operator;

import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the items in lists, each when it is full or its time is up. */
public final class Batching extends Buffering {
    /** A huge size must not cost memory before there are items to fill it. */
    private static final int MAX_PRESIZE = 1024;

    private final int size;
    private final @Nullable Countdown maxWait;
    private List<@Nullable Object> batch = List.of();

    public Batching(Stage upstream, int size, @Nullable Duration maxWait) {
        super(upstream);
        this.size = size;
        this.maxWait = maxWait == null ? null : new Countdown(maxWait, this);
    }

    /** Items that are ready join the batch even when its time is up, so a limit of zero means "what there is now". */
    @Override
    public Object poll(Poll poll) throws Throwable {
        listen(poll);
        Object polled = pollUpstream(poll);
        if (!(polled instanceof Signal signal)) {
            add(poll.<@Nullable Object>use(polled));
            return batch.size() == size ? takeBatch() : AGAIN;
        }
        if (signal == END) {
            return batch.isEmpty() ? end() : takeBatch();
        }
        if (maxWait != null && !batch.isEmpty()) {
            if (maxWait.isOver(poll)) {
                return takeBatch();
            }
            if (signal == WAIT) {
                maxWait.arm();
            }
        }
        return signal;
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
    Promise<?> clear(Poll poll) {
        var unused = takeBatch();
        return Promise.resolve();
    }
}
