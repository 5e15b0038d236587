package dev.thenable.promise.internal.kernel;

/** The state of a promise that was taken out of its chain, so that nothing upstream keeps it alive. */
abstract class StandIn {
    /**
     * Brings the promise up to date, unless another thread has.
     *
     * @param putBack whether one that is still pending must get its place in the chain again
     */
    abstract void update(Cell<?> promise, boolean putBack);
}
