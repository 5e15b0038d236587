package dev.thenable.net;

/** A call that takes something from its channel, which must not be lost if nobody receives the call's value. */
interface Taking<T> extends Operation<T> {
    /** Keeps what it took for the next call, or closes it. */
    void giveBack();
}
