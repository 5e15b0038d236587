package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedRunnable;
import io.vavr.control.Option;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A loop on virtual time, and a source that counts what is done to it. */
abstract class StreamFixture {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    final List<Object> log = new ArrayList<>();
    final IOException boom = new IOException("boom");
    int pulls;
    int closes;
    boolean closeFinished;

    void inBody(CheckedRunnable code) {
        async(test.loop(), code).join();
    }

    long nowMillis() {
        return Duration.ofNanos(test.loop().nanoTime()).toMillis();
    }

    /** 1 to {@code count}, each after the delay, or already fulfilled if that is 0. Closing takes 5 ms. */
    AsyncStream<Integer> numbers(int count, int delayMillis) {
        return AsyncStream.pull(
                () -> {
                    Option<Integer> item = Option.when(++pulls <= count, pulls);
                    return delayMillis == 0 ? Promise.resolve(item) : after(delayMillis, item);
                },
                this::slowClose);
    }

    Promise<?> slowClose() {
        closes++;
        return Promise.sleep(ofMillis(5)).tap(slept -> closeFinished = true);
    }

    void assertReleased() {
        assertThat(closes).as("calls of close").isOne();
        assertThat(closeFinished).as("close has finished").isTrue();
    }

    static <T> Promise<T> after(int millis, T value) {
        return Promise.sleep(ofMillis(millis)).map(slept -> value);
    }

    static Throwable errorOf(Promise<?> promise) {
        return catchThrowable(() -> await(promise));
    }
}
