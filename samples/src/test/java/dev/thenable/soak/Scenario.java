package dev.thenable.soak;

import dev.thenable.promise.Promise;

/** A kind of work for the soak. Unless it is failed, cancelled or timed out, it fulfils with the trial's size. */
interface Scenario {
    Promise<Integer> start(Trial trial) throws Exception;
}
