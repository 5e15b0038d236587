package dev.thenable.bench;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One invocation of a benchmark: rounds of the same work, each checked, and each run to its end before the next is
 * built, so that one round's objects are all that is live or queued.
 *
 * <p>Every side hands its batch to another thread once. Rounds follow each other with no task in between, which would
 * charge the sides unequally. So Thenable runs a batch as one long drain, and pays for the turn that rule O3 gives the
 * rest of the loop once in 100,000 microtasks.
 *
 * <p>Only the side's thread touches the mutable fields.
 */
final class Batch {
    /** Several milliseconds of work for the fastest side, against some tens of microseconds for the hand-over. */
    static final int OPERATIONS = 1_000_000;

    private final CompletableFuture<Object> finished = new CompletableFuture<>();
    private final Object expected;
    private final Consumer<Batch> round;
    private int roundsLeft;
    private boolean roundOpen;
    private boolean starting;

    private Batch(int rounds, Object expected, Consumer<Batch> round) {
        this.roundsLeft = rounds;
        this.expected = expected;
        this.round = round;
    }

    /** Runs {@link #OPERATIONS} operations in rounds of {@code size}, or else one larger round, whose score the reader must scale. Each round must call {@link #endRound}. */
    static void run(Executor thread, int size, Object expected, Consumer<Batch> round) throws Exception {
        if (size < 1 || (OPERATIONS % size != 0 && size < OPERATIONS)) {
            throw new IllegalArgumentException(
                    "A size of " + size + " would give a wrong score. Use a divisor of " + OPERATIONS + ".");
        }
        runRounds(thread, Math.max(1, OPERATIONS / size), expected, round);
    }

    static void runRounds(Executor thread, int rounds, Object expected, Consumer<Batch> round) throws Exception {
        Batch batch = new Batch(rounds, expected, round);
        thread.execute(batch::startRounds);
        batch.finished.get(Row.PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    void endRound(@Nullable Object value, @Nullable Throwable error) {
        if (error != null) {
            finished.completeExceptionally(error);
        } else if (!expected.equals(value)) {
            finished.completeExceptionally(new AssertionError("Expected " + expected + " but got " + value));
        } else if (--roundsLeft == 0) {
            finished.complete(expected);
        } else {
            roundOpen = false;
            if (!starting) {
                startRounds();
            }
        }
    }

    /** Loops while rounds end inline, where recursion would overflow the stack. */
    private void startRounds() {
        starting = true;
        try {
            while (!roundOpen) {
                roundOpen = true;
                round.accept(this);
            }
        } catch (RuntimeException | Error e) {
            finished.completeExceptionally(e);
        } finally {
            starting = false;
        }
    }
}
