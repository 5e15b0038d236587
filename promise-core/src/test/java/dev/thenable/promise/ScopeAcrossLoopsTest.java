package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ScopeAcrossLoopsTest {
    @Test
    void l1_aGracefulCloseCountsAFailedScopeWhoseChildCleansUpOnAnotherLoop() {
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
            loop.execute(() -> Async.runScope(tasks -> {
                        tasks.own(child);
                        throw new IOException("failed");
                    })
                    .onSettled((nothing, error) -> {}));
            cleaningUp.join();

            boolean nothingCutShort = loop.closeGracefully(ofMillis(20));
            cleanedUp.complete(null);

            assertThat(nothingCutShort).isFalse();
        }
    }
}
