package dev.thenable.promise.internal.kernel;

/**
 * An outcome that must not go missing: an error, or a value that was handed over. Each consumer has a claim on it.
 * One that receives the outcome keeps its claim, one that passes it on passes the claim too, and one that is cancelled
 * gives it up. With no claim left, the error is reported and the value is given back.
 */
abstract sealed class Claimed permits Failure, Parcel {
    /** Counts a consumer that has come after the promise settled. */
    abstract void claim();

    /** The same outcome for another promise, which takes over the caller's claim when it is settled with it. */
    abstract Claimed passedOn();
}
