package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Promise.State.CANCELLED;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetryTest extends CancellationFixture {
    private Promise<Object> noteTimeAndFail() {
        log.add(nowMillis());
        return Promise.reject(new IOException("attempt " + log.size()));
    }

    @Test
    void theDelayDoublesUpToItsMaximumAndTheLastErrorIsDelivered() {
        inBody(() -> {
            Retry policy = Retry.attempts(5).backoff(ofMillis(10), ofMillis(50));
            assertThat(errorOf(Promise.retry(policy, this::noteTimeAndFail))).hasMessage("attempt 5");
            assertThat(log).containsExactly(0L, 10L, 30L, 70L, 120L);
            assertThat(nowMillis()).isEqualTo(120);
        });
    }

    @Test
    void jitterShortensEachDelayByUpToItsFraction() {
        inBody(() -> {
            errorOf(Promise.retry(
                    Retry.attempts(200).backoff(ofMillis(100), ofMillis(100)).jitter(0.25), this::noteTimeAndFail));
            List<Long> delays = IntStream.range(1, 200)
                    .mapToObj(i -> (Long) log.get(i) - (Long) log.get(i - 1))
                    .toList();
            assertThat(delays)
                    .allMatch(delay -> delay >= 75 && delay <= 100)
                    .anyMatch(delay -> delay < 85)
                    .anyMatch(delay -> delay > 90);
        });
    }

    @Test
    void aThrowIsAFailedAttemptAndTheFirstValueEndsIt() {
        inBody(() -> {
            assertThat(await(Promise.<Integer>retry(
                            Retry.attempts(9),
                            () -> log.add("tried") && log.size() < 3 ? throwBoom() : Promise.resolve(log.size()))))
                    .isEqualTo(3);
        });
    }

    @Test
    void thePredicateDecidesWhichErrorsAreRetried() {
        inBody(() -> {
            Retry policy = Retry.attempts(9).when(error -> "attempt 1".equals(error.getMessage()));
            assertThat(errorOf(Promise.retry(policy, this::noteTimeAndFail))).hasMessage("attempt 2");
        });
    }

    @Test
    void byDefaultNoErrorOrCancellationIsRetried() {
        inBody(() -> {
            for (Throwable fatal : List.of(new AssertionError(), new CancellationException())) {
                assertThat(errorOf(Promise.retry(Retry.attempts(9), () -> {
                            log.add("tried");
                            return Promise.reject(fatal);
                        })))
                        .isSameAs(fatal);
            }
            assertThat(log).hasSize(2);
        });
    }

    @Test
    void e1_aThrowingPredicateRejects() {
        inBody(() -> {
            RuntimeException fault = new IllegalStateException();
            assertThat(errorOf(Promise.retry(
                            Retry.attempts(9).when(error -> {
                                throw fault;
                            }),
                            this::noteTimeAndFail)))
                    .isSameAs(fault);
        });
    }

    @Test
    void c3_cancellingInAPauseStartsNoMoreAttempts() {
        inBody(() -> {
            Retry policy = Retry.attempts(9).backoff(ofMillis(10), ofMillis(10));
            assertThat(errorOf(Promise.retry(policy, this::noteTimeAndFail).timeout(ofMillis(15))))
                    .isInstanceOf(TimeoutException.class);
            await(sleep(100));
            assertThat(log).containsExactly(0L, 10L);
        });
    }

    @Test
    void l4_aRetryCancelledDuringItsAttemptLetsGoOfTheAttempt() throws Exception {
        AtomicReference<Promise<?>> retrying = new AtomicReference<>();
        WeakReference<?> attemptRef = test.call(() -> {
            Callable<Promise<Object>> attempt = () -> {
                retrying.get().cancel();
                return endless("attempt");
            };
            retrying.set(Promise.retry(Retry.attempts(2), attempt));
            return new WeakReference<>(attempt);
        });
        eventually().until(() -> {
            System.gc();
            return attemptRef.get() == null;
        });
        assertThat(retrying.get().state()).isEqualTo(CANCELLED);
    }

    @Test
    void e6_senselessPoliciesThrow() throws Exception {
        assertThatThrownBy(() -> Retry.attempts(0)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> Retry.attempts(1).jitter(Double.NaN)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> Retry.attempts(1).backoff(ofMillis(2), ofMillis(1)))
                .isInstanceOf(IllegalArgumentException.class);
    }
}
