package dev.thenable.stream;

import dev.thenable.promise.Promise;

/** A stage that reads one other, and has nothing of its own to free. */
abstract class Operator implements Stage {
    final Stage upstream;

    Operator(Stage upstream) {
        this.upstream = upstream;
    }

    @Override
    public Promise<?> release(int depth) {
        return upstream.tryRelease(depth);
    }
}
