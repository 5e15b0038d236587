package dev.thenable.promise;

import static dev.thenable.loop.internal.support.Arguments.nanos;
import static dev.thenable.loop.internal.support.Arguments.positive;
import static dev.thenable.loop.internal.support.Arguments.required;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

/**
 * When {@link Promise#retry} tries again, and how long it waits first. Start with {@link #attempts attempts}.
 *
 * <pre>{@code
 * Retry policy = Retry.attempts(5)
 *         .backoff(ofMillis(100), ofSeconds(2))
 *         .jitter(0.5)
 *         .when(error -> error instanceof IOException);
 * Promise<String> page = Promise.retry(policy, () -> fetch(url));
 * }</pre>
 *
 * <p>A policy is immutable: each method returns a new one, and one can serve any number of calls and threads. A null
 * argument throws {@link NullPointerException}.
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
     * {@return a policy that tries again with no delay, after any error but an {@link Error} or a
     * {@link CancellationException}}
     *
     * @param max the most attempts, the first included
     * @throws IllegalArgumentException if {@code max} is below 1
     */
    public static Retry attempts(int max) {
        return new Retry(positive(max, "max"), 0, 0, 0, Retry::isOrdinary);
    }

    private static boolean isOrdinary(Throwable error) {
        return !(error instanceof Error || error instanceof CancellationException);
    }

    /**
     * {@return a policy like this one, whose delay doubles after each failure}
     *
     * @param first the delay after the first failure
     * @param max the longest delay. Pass the same as {@code first} for a fixed one.
     * @throws IllegalArgumentException if {@code first} is negative, or {@code max} is less than {@code first}
     */
    public Retry backoff(Duration first, Duration max) {
        if (required(first, "first").isNegative() || required(max, "max").compareTo(first) < 0) {
            throw new IllegalArgumentException(
                    "The backoff runs from " + first + " to " + max + ". Pass durations with 0 <= first <= max.");
        }
        return new Retry(maxAttempts, nanos(first, "first"), nanos(max, "max"), jitter, retryable);
    }

    /**
     * {@return a policy like this one, which shortens each delay by a random part, so that clients don't retry in step}
     *
     * @param fraction the largest part: with 0.5, a delay of 2 seconds becomes one of 1 to 2 seconds
     * @throws IllegalArgumentException unless the fraction is from 0 to 1
     */
    public Retry jitter(double fraction) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new IllegalArgumentException("The jitter is " + fraction + ". Pass a fraction from 0 to 1.");
        }
        return new Retry(maxAttempts, firstDelayNanos, maxDelayNanos, fraction, retryable);
    }

    /**
     * {@return a policy like this one, which tries again only after errors that pass the test}
     *
     * @param retryable replaces the earlier test, so it also sees an {@link Error} or an attempt's cancellation. It
     *     runs on the loop of the retry, while attempts remain, and what it throws rejects the retry's promise.
     */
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
