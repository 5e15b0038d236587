package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A limit counts work until it has ended, and the work's result does not wait for that (C12). */
class LimitsUnderTimeoutTest extends StreamFixture {
    /** Times out after 10 ms, and takes another 100 to stop. */
    private Promise<Object> slowToStop() {
        log.add("start@" + nowMillis());
        return async(() -> {
                    try {
                        return await(after(1_000, (Object) "done"));
                    } finally {
                        await(Promise.sleep(ofMillis(100)));
                    }
                })
                .timeout(ofMillis(10));
    }

    private Promise<Object> withFallback() {
        return slowToStop().catchError(TimeoutException.class, late -> "late");
    }

    private void logResult() {
        log.add("result@" + nowMillis());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStreamStartsNoMoreWorkUntilStoppedWorkHasEnded(boolean ordered) {
        inBody(() -> {
            AsyncStream<Integer> items = AsyncStream.from(List.of(1, 2, 3));
            await((ordered ? items.mapConcurrent(2, n -> withFallback()) : items.mapUnordered(2, n -> withFallback()))
                    .forEach(late -> logResult()));
            assertThat(log).containsExactly("start@0", "start@0", "result@10", "result@10", "start@110", "result@120");
            assertThat(nowMillis()).isEqualTo(120);
            await(Promise.sleep(ofMillis(100)));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPermitIsKeptUntilStoppedWorkHasEnded(boolean caught) {
        inBody(() -> {
            AsyncSemaphore lock = AsyncSemaphore.create(1);
            for (int i = 0; i < 2; i++) {
                await(lock.withPermit(caught ? this::withFallback : this::slowToStop)
                        .settled());
                logResult();
            }
            assertThat(log).containsExactly("start@0", "result@10", "start@110", "result@120");
            await(Promise.sleep(ofMillis(100)));
        });
    }

    @Test
    void aTimeoutAroundWithPermitKeepsThePermitToo() {
        inBody(() -> {
            AsyncSemaphore lock = AsyncSemaphore.create(1);
            await(lock.withPermit(this::slowToStop).timeout(ofMillis(5)).settled());
            assertThat(await(lock.withPermit(() -> Promise.resolve(nowMillis()))))
                    .isEqualTo(105);
        });
    }
}
