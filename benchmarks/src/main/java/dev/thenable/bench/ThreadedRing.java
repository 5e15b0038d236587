package dev.thenable.bench;

import java.util.concurrent.CompletableFuture;

/** A ring whose bodies have threads, so that every side can share one body, which waits through a call. */
public abstract class ThreadedRing<M> extends Ring<M> {
    /** Several milliseconds of work for the fastest side. */
    static final int SWITCHES = 20_000;

    ThreadedRing() {
        super(SWITCHES);
    }

    /** Runs code that may call {@link #await}. */
    abstract void startBody(Runnable body);

    abstract Integer await(M mailbox) throws Exception;

    @Override
    final CompletableFuture<?> occupy(Seat seat) {
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        startBody(() -> {
            try {
                int count;
                do {
                    count = await(seat.mailbox());
                } while (seat.take(count));
                ended.complete(true);
            } catch (Exception | Error e) {
                ended.completeExceptionally(e);
            }
        });
        return ended;
    }
}
