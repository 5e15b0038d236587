package dev.thenable.fs;

import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import org.assertj.core.api.AbstractThrowableAssert;

final class Rejections {
    private Rejections() {}

    /** The promise is made before the assertion starts, so a throw at the call can't pass for a rejection. */
    static AbstractThrowableAssert<?, ? extends Throwable> assertThatRejection(Promise<?> promise) {
        return assertThatThrownBy(() -> await(promise));
    }
}
