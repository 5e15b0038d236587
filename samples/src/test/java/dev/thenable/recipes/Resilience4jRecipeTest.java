package dev.thenable.recipes;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class Resilience4jRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    private final CircuitBreaker breaker = CircuitBreaker.of(
            "backend",
            CircuitBreakerConfig.custom()
                    .slidingWindowSize(2)
                    .permittedNumberOfCallsInHalfOpenState(1)
                    .build());
    private final RateLimiter limiter = RateLimiter.of(
            "backend",
            RateLimiterConfig.custom()
                    .limitForPeriod(1)
                    .limitRefreshPeriod(ofHours(10))
                    .timeoutDuration(ofHours(10))
                    .build());
    private final AtomicInteger calls = new AtomicInteger();

    static <T> Promise<T> guarded(CircuitBreaker breaker, Callable<Promise<T>> call) {
        if (!breaker.tryAcquirePermission()) {
            return Promise.reject(CallNotPermittedException.createCallNotPermittedException(breaker));
        }
        long start = System.nanoTime();
        Promise<T> attempt = Promise.create(resolver -> resolver.follow(call.call()));
        return attempt.andFinally(() -> {
            long took = System.nanoTime() - start;
            switch (attempt.state()) {
                case FULFILLED -> breaker.onResult(took, NANOSECONDS, attempt.resultNow());
                case REJECTED -> breaker.onError(took, NANOSECONDS, attempt.exceptionNow());
                default -> breaker.releasePermission();
            }
        });
    }

    static <T> Promise<T> limited(RateLimiter limiter, Callable<Promise<T>> call) {
        long wait = limiter.reservePermission();
        return wait < 0
                ? Promise.reject(RequestNotPermitted.createRequestNotPermitted(limiter))
                : Promise.sleep(ofNanos(wait)).then(slept -> call.call());
    }

    private Promise<Integer> count() {
        return Promise.resolve(calls.incrementAndGet());
    }

    private static Promise<Void> slow() {
        return Promise.sleep(ofHours(1));
    }

    private void assertRejects(Class<? extends Throwable> type, Callable<Promise<?>> start) {
        assertThatThrownBy(() -> await(test.call(start))).isInstanceOf(type);
    }

    @Test
    void aThrowAndAnInnerTimeoutOpenTheBreaker() {
        assertRejects(
                IOException.class,
                () -> guarded(breaker, () -> {
                    throw new IOException("refused");
                }));
        assertRejects(TimeoutException.class, () -> guarded(breaker, () -> slow().timeout(ofSeconds(1))));
        assertRejects(CallNotPermittedException.class, () -> guarded(breaker, this::count));
        assertThat(calls).hasValue(0);
    }

    @Test
    void c4_aCancelledTrialCountsForNothingAndGivesItsPermitBack() throws Exception {
        breaker.transitionToOpenState();
        breaker.transitionToHalfOpenState();
        assertRejects(
                TimeoutException.class, () -> guarded(breaker, () -> slow()).timeout(ofSeconds(1)));
        assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.HALF_OPEN);
        assertThat(test.call(() -> guarded(breaker, this::count)).join()).isOne();
        assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.CLOSED);
    }

    @Test
    void aCallOverTheRateWaitsOnATimer() throws Exception {
        Callable<Promise<Long>> now = () -> Promise.resolve(EventLoop.current().nanoTime());
        long first = test.call(() -> limited(limiter, now)).join();
        long second = test.call(() -> limited(limiter, now)).join();
        assertThat(ofNanos(second - first)).isBetween(ofHours(9), ofHours(10));
    }

    @Test
    void c3_aCancelledWaitMakesNoCallButHasSpentItsPermit() throws Exception {
        assertThat(test.call(() -> limited(limiter, this::count)).join()).isOne();
        assertRejects(
                TimeoutException.class, () -> limited(limiter, this::count).timeout(ofSeconds(1)));
        assertRejects(RequestNotPermitted.class, () -> limited(limiter, this::count));
        test.call(() -> Promise.sleep(ofHours(20))).join();
        assertThat(calls).hasValue(1);
    }
}
