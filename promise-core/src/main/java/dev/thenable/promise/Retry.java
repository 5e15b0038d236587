package dev.thenable.promise;

import static dev.thenable.loop.internal.support.Arguments.nanos;
import static dev.thenable.loop.internal.support.Arguments.positive;
import static dev.thenable.loop.internal.support.Arguments.required;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

/**
 * When {@link Promise#retry} tries again. Immutable, so one policy can serve any number of calls.
 *
 * <pre>{@code
 * Retry.attempts(5).backoff(ofMillis(100), ofSeconds(2)).jitter(0.5).when(e -> e instanceof IOException)
 * }</pre>
 */
public final class Retry {
    private final int maxAttempts;
    private final long firstDelayNanos;
    private final long maxDelayNanos;
    private final double jitter;
    private final Predicate<? super Throwable> retryable;

    private Retry(
            int maxAttempts,
            long firstDelayNanos,
            long maxDelayNanos,
            double jitter,
            Predicate<? super Throwable> retryable) {
        this.maxAttempts = maxAttempts;
        this.firstDelayNanos = firstDelayNanos;
        this.maxDelayNanos = maxDelayNanos;
        this.jitter = jitter;
        this.retryable = retryable;
    }

    /**
     * Up to {@code max} attempts, the first included, with no delay, after any error but an {@link Error} or a
     * cancellation.
     */
    public static Retry attempts(int max) {
        return new Retry(positive(max, "max"), 0, 0, 0, Retry::isOrdinary);
    }

    private static boolean isOrdinary(Throwable error) {
        return !(error instanceof Error || error instanceof CancellationException);
    }

    /** Waits {@code first} after the first failure, and twice as long after each further one, up to {@code max}. */
    public Retry backoff(Duration first, Duration max) {
        if (required(first, "first").isNegative() || required(max, "max").compareTo(first) < 0) {
            throw new IllegalArgumentException(
                    "The backoff runs from " + first + " to " + max + ". Pass durations with 0 <= first <= max.");
        }
        return new Retry(maxAttempts, nanos(first, "first"), nanos(max, "max"), jitter, retryable);
    }

    /** Shortens each delay by a random part of up to this fraction, so that clients don't retry in step. */
    public Retry jitter(double fraction) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new IllegalArgumentException("The jitter is " + fraction + ". Pass a fraction from 0 to 1.");
        }
        return new Retry(maxAttempts, firstDelayNanos, maxDelayNanos, fraction, retryable);
    }

    /** Tries again only after errors that pass this test, which replaces the default one. */
    public Retry when(Predicate<? super Throwable> retryable) {
        return new Retry(maxAttempts, firstDelayNanos, maxDelayNanos, jitter, required(retryable, "retryable"));
    }

    boolean allowsAnother(int failures, Throwable error) {
        return failures < maxAttempts && retryable.test(error);
    }

    long delayNanos(int failures) {
        double full = Math.min(Math.scalb((double) firstDelayNanos, failures - 1), (double) maxDelayNanos);
        return (long) (full * (1 - jitter * ThreadLocalRandom.current().nextDouble()));
    }
}
