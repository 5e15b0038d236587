package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import io.vavr.CheckedFunction1;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A graceful close must know of work that only waits for something it has stopped to end on another loop. */
class EndingOnAnotherLoopTest {
    @Test
    void l1_aFailedScopeIsPendingWhileItsChildCleansUp() {
        assertCutShort(child -> Async.runScope(tasks -> {
            tasks.own(child);
            throw new IOException("failed");
        }));
    }

    @Test
    void l1_mapConcurrentIsPendingWhileAnItemThatTimedOutKeepsItsPlace() {
        assertCutShort(child -> {
            CheckedFunction1<Integer, Promise<Void>> attempt =
                    item -> child.timeout(ofMillis(1)).catchError(error -> null);
            return Promise.mapConcurrent(List.of(1, 2), 1, attempt);
        });
    }

    private static void assertCutShort(Function<Promise<Void>, Promise<?>> stopping) {
        var started = new CompletableFuture<Void>();
        var cleaningUp = new CompletableFuture<Void>();
        var cleanedUp = new CompletableFuture<Void>();
        try (EventLoop other = EventLoop.builder().build();
                EventLoop loop = EventLoop.builder().build()) {
            Promise<Void> child = Async.async(other, () -> {
                try {
                    started.complete(null);
                    await(new CompletableFuture<Void>());
                } finally {
                    cleaningUp.complete(null);
                    await(cleanedUp);
                }
            });
            started.join();
            loop.execute(() -> stopping.apply(child).onSettled((value, error) -> {}));
            cleaningUp.join();

            boolean nothingCutShort = loop.closeGracefully(ofMillis(20));
            cleanedUp.complete(null);

            assertThat(nothingCutShort).isFalse();
        }
    }
}
