package dev.thenable.recipes;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.test.TestLoop;
import dev.thenable.test.ThenableExtension;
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
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ThenableExtension.class)
class Resilience4jRecipeTest {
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

    @Test
    void aThrowAndAnInnerTimeoutOpenTheBreaker(TestLoop time) {
        assertRejects(IOException.class, guarded(breaker, () -> {
            throw new IOException("refused");
        }));
        Promise<?> late = guarded(breaker, () -> slow().timeout(ofSeconds(1)));
        time.advance(ofSeconds(1));
        assertRejects(TimeoutException.class, late);
        assertRejects(CallNotPermittedException.class, guarded(breaker, this::count));
        assertThat(calls).hasValue(0);
    }

    @Test
    void c4_aCancelledTrialCountsForNothingAndGivesItsPermitBack(TestLoop time) {
        breaker.transitionToOpenState();
        breaker.transitionToHalfOpenState();
        Promise<?> trial = guarded(breaker, () -> slow()).timeout(ofSeconds(1));
        time.advance(ofSeconds(1));
        assertRejects(TimeoutException.class, trial);
        assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.HALF_OPEN);
        assertThat(guarded(breaker, this::count).join()).isOne();
        assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.CLOSED);
    }

    @Test
    void aCallOverTheRateWaitsOnATimer(TestLoop time) {
        assertThat(limited(limiter, this::count).join()).isOne();
        Promise<Long> second =
                limited(limiter, () -> Promise.resolve(time.loop().nanoTime()));
        time.advance(ofHours(10));
        assertThat(ofNanos(second.join())).isBetween(ofHours(9), ofHours(10));
    }

    @Test
    void c3_aCancelledWaitMakesNoCallButHasSpentItsPermit(TestLoop time) {
        assertThat(limited(limiter, this::count).join()).isOne();
        Promise<?> waiting = limited(limiter, this::count).timeout(ofSeconds(1));
        time.advance(ofSeconds(1));
        assertRejects(TimeoutException.class, waiting);
        assertRejects(RequestNotPermitted.class, limited(limiter, this::count));
        time.advance(ofHours(20));
        assertThat(calls).hasValue(1);
    }
}
