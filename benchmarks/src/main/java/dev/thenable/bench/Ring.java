package dev.thenable.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Bodies in a ring that pass a count along. Each awaits a fresh mailbox, which the one before it fills, so every await
 * suspends and another body runs next. They live for the whole trial: starting them is not measured.
 *
 * <p>Only the body that holds the count touches the mutable fields, and passing the count publishes its writes.
 *
 * @param <M> the side's promise that can be settled by hand
 */
@State(Scope.Thread)
public abstract class Ring<M> {
    /** Several milliseconds of work for the fastest side. */
    static final int SWITCHES = 20_000;

    private static final int STOP = -1;

    @Param({"2", "1000"})
    public int bodies;

    private final List<M> mailboxes = new ArrayList<>();
    private final List<CompletableFuture<?>> ends = new ArrayList<>();
    private volatile CompletableFuture<Long> finished = new CompletableFuture<>();
    private long expectedChecksum;
    private long checksum;

    Ring() {}

    /** Runs code that may call {@link #await}. */
    abstract void startBody(Runnable body);

    /** Runs a task where the bodies run. */
    abstract void handOver(Runnable task);

    abstract M newMailbox();

    abstract Integer await(M mailbox) throws Exception;

    abstract void send(M mailbox, Integer count);

    abstract void closeSide();

    @Setup
    public void start() throws Exception {
        if (bodies < 2 || bodies > SWITCHES) {
            throw new IllegalArgumentException(
                    "A ring of " + bodies + " can't be measured. Use 2 to " + SWITCHES + " bodies.");
        }
        for (int count = 0; count < SWITCHES; count++) {
            expectedChecksum += mark(count % bodies, count);
        }
        for (int i = 0; i < bodies; i++) {
            int seat = i;
            CompletableFuture<Boolean> seated = new CompletableFuture<>();
            CompletableFuture<Boolean> ended = new CompletableFuture<>();
            ends.add(ended);
            startBody(() -> {
                M mailbox = newMailbox();
                mailboxes.add(mailbox);
                seated.complete(true);
                relay(seat, mailbox);
                ended.complete(true);
            });
            seated.get(Row.PATIENCE_SECONDS, TimeUnit.SECONDS);
        }
    }

    /** Makes {@link #SWITCHES} switches, and checks that each count reached the right body. */
    final void run() throws Exception {
        finished = new CompletableFuture<>();
        checksum = 0;
        handOver(() -> send(mailboxes.get(0), 0));
        Row.check(expectedChecksum, finished.get(Row.PATIENCE_SECONDS, TimeUnit.SECONDS));
    }

    @TearDown
    public void stop() throws Exception {
        handOver(() -> mailboxes.forEach(mailbox -> send(mailbox, STOP)));
        for (CompletableFuture<?> end : ends) {
            end.get(Row.PATIENCE_SECONDS, TimeUnit.SECONDS);
        }
        closeSide();
    }

    private void relay(int seat, M firstMailbox) {
        int nextSeat = (seat + 1) % bodies;
        M mailbox = firstMailbox;
        try {
            for (int count = await(mailbox); count != STOP; count = await(mailbox)) {
                mailbox = newMailbox();
                mailboxes.set(seat, mailbox);
                checksum += mark(seat, count);
                if (count + 1 < SWITCHES) {
                    send(mailboxes.get(nextSeat), Numbers.of(count + 1));
                } else {
                    finished.complete(checksum);
                }
            }
        } catch (Exception | Error e) {
            finished.completeExceptionally(e);
        }
    }

    private static long mark(int seat, int count) {
        return (seat + 1L) * (count + 1);
    }
}
