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
    private static final int STOP = -1;

    @Param({"2", "1000"})
    public int bodies;

    private final int switches;
    private final List<M> mailboxes = new ArrayList<>();
    private final List<CompletableFuture<?>> ends = new ArrayList<>();
    private volatile CompletableFuture<Long> finished = new CompletableFuture<>();
    private long expectedChecksum;
    private long checksum;

    Ring(int switches) {
        this.switches = switches;
    }

    /** Starts a body that awaits the seat's mailbox and takes the count, until told to stop. Returns its end. */
    abstract CompletableFuture<?> occupy(Seat seat);

    /** Runs a task where the bodies run. */
    abstract void handOver(Runnable task);

    abstract M newMailbox();

    abstract void send(M mailbox, Integer count);

    abstract void closeSide();

    @Setup
    public void start() throws Exception {
        if (bodies < 2 || bodies > switches) {
            throw new IllegalArgumentException(
                    "A ring of " + bodies + " can't be measured. Use 2 to " + switches + " bodies.");
        }
        for (int count = 0; count < switches; count++) {
            expectedChecksum += mark(count % bodies, count);
        }
        for (int i = 0; i < bodies; i++) {
            mailboxes.add(newMailbox());
        }
        for (int i = 0; i < bodies; i++) {
            ends.add(occupy(new Seat(i)).whenComplete((ended, error) -> {
                if (error != null) {
                    finished.completeExceptionally(error);
                }
            }));
        }
    }

    /** Makes the switches, and checks that each count reached the right body. */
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

    /** One body's place in the ring. */
    final class Seat {
        private final int number;
        private final int next;
        private M mailbox;

        private Seat(int number) {
            this.number = number;
            this.next = (number + 1) % bodies;
            this.mailbox = mailboxes.get(number);
        }

        M mailbox() {
            return mailbox;
        }

        /** Puts up a fresh mailbox and passes the count on. Returns false if the body is to end. */
        boolean take(int count) {
            if (count == STOP) {
                return false;
            }
            mailbox = newMailbox();
            mailboxes.set(number, mailbox);
            checksum += mark(number, count);
            if (count + 1 < switches) {
                send(mailboxes.get(next), Numbers.of(count + 1));
            } else {
                finished.complete(checksum);
            }
            return true;
        }
    }

    private static long mark(int seat, int count) {
        return (seat + 1L) * (count + 1);
    }
}
