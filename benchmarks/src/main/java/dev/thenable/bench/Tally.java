package dev.thenable.bench;

import org.jspecify.annotations.Nullable;

/** Adds up the results of work that is in flight together, and ends the round with the sum. One thread touches it. */
final class Tally {
    private final Batch batch;
    private int left;
    private int sum;

    Tally(Batch batch, int results) {
        this.batch = batch;
        this.left = results;
    }

    void add(@Nullable Integer result, @Nullable Throwable error) {
        if (result == null) {
            batch.endRound(null, error);
            return;
        }
        sum += result;
        if (--left == 0) {
            batch.endRound(Numbers.of(sum), null);
        }
    }
}
