package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedRunnable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A loop on virtual time, and the few words that the promise tests share. */
abstract class PromiseFixture {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    /** A plain list on purpose: state used from one loop needs no lock (T1). */
    final List<Object> log = new ArrayList<>();

    final IOException boom = new IOException("boom");

    /** Runs the code on the test's loop as a body, always with a thread, and throws what it throws. */
    void inBody(CheckedRunnable code) {
        async(test.loop(), code).join();
    }

    long nowMillis() {
        return Duration.ofNanos(test.loop().nanoTime()).toMillis();
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // it never returns
    <T> T throwBoom() throws IOException {
        throw boom;
    }

    static <T> Promise<T> after(int millis, T value) {
        return Promise.sleep(ofMillis(millis)).map(slept -> value);
    }

    static <T> Promise<T> failAfter(int millis, Throwable error) {
        return Promise.sleep(ofMillis(millis)).then(slept -> Promise.reject(error));
    }

    /** Waits for the promise and returns its error, or null if it was fulfilled. */
    static Throwable errorOf(Promise<?> promise) {
        return catchThrowable(() -> await(promise));
    }
}
