package dev.thenable.test;

import static dev.thenable.promise.Async.async;
import static dev.thenable.test.PromiseAssertions.assertFulfils;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

class PromiseAssertionsTest {
    private final IOException error = new IOException("disk full");

    @Test
    void theyReturnTheValueOrTheVeryError() {
        assertThat(assertFulfils(Promise.blocking(() -> 7))).isEqualTo(7);
        assertThat(assertRejects(Exception.class, Promise.reject(error))).isSameAs(error);
    }

    @Test
    void aFailureSaysWhatHappenedInstead() {
        assertThatThrownBy(() -> assertFulfils(Promise.reject(error)))
                .isInstanceOf(AssertionError.class)
                .hasMessage("Expected the promise to fulfil, but it rejected with java.io.IOException: disk full")
                .hasCause(error);
        assertThatThrownBy(() -> assertRejects(IOException.class, Promise.resolve(7)))
                .hasMessage("Expected the promise to reject with java.io.IOException, but it fulfilled with 7");
        assertThatThrownBy(() -> assertRejects(RuntimeException.class, Promise.reject(error)))
                .isInstanceOf(AssertionError.class)
                .hasCause(error);
    }

    @Test
    void anAssertionFromAHandlerIsNeverHidden() {
        var assertion = new AssertionError("expected 1");
        Promise<?> failed = Promise.reject(assertion);
        assertThatThrownBy(() -> assertFulfils(failed)).isSameAs(assertion);
        assertThatThrownBy(() -> assertRejects(Throwable.class, failed)).isSameAs(assertion);
        assertThat(assertRejects(AssertionError.class, failed)).isSameAs(assertion);
    }

    @Test
    void anInterruptIsNoRejection() {
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> assertRejects(Exception.class, Promise.sleep(ofHours(1))))
                .isInstanceOf(AssertionError.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    @ExtendWith(ThenableExtension.class)
    void aRefusedOrCancelledWaitIsNoRejection(TestLoop time) {
        Promise<?> inHandler =
                Promise.resolve(1).map(one -> assertRejects(IllegalStateException.class, Promise.resolve(one)));
        assertRejects(IllegalStateException.class, inHandler);

        var passed = new AtomicBoolean();
        Promise<?> waiter = async(() -> {
            assertRejects(CancellationException.class, Promise.sleep(ofHours(1)));
            passed.set(true);
        });
        waiter.cancel();
        time.runUntilIdle();
        assertThat(passed).isFalse();
    }
}
