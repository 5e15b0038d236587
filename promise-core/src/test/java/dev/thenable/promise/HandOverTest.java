package dev.thenable.promise;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class HandOverTest extends PromiseFixture {
    @Test
    void c5_aValueThatAProducerHandedOverIsNeverLostToATimeout() throws Exception {
        var latest = new AtomicReference<Resolver<Integer>>();
        var accepted = new AtomicInteger();
        Promise<?> producer = Promise.blocking(() -> {
            while (!Async.isCancelled()) {
                Resolver<Integer> resolver = latest.getAndSet(null);
                if (resolver != null) {
                    for (int i = ThreadLocalRandom.current().nextInt(60); i > 0; i--) {
                        Thread.onSpinWait();
                    }
                    accepted.addAndGet(resolver.resolve(1) ? 1 : 0);
                }
            }
        });
        var stopped = new CountDownLatch(1);
        Promise<?> running = producer.andFinally(stopped::countDown);
        Promise<Integer> received = Promise.startOn(
                        test.loop(),
                        () -> Promise.mapConcurrent(Collections.nCopies(50_000, 0), 1, zero -> {
                            Resolver<Integer> resolver = Promise.resolver();
                            resolver.onCancel(() -> {});
                            Promise<Integer> limited = resolver.promise().timeout(Duration.ZERO);
                            latest.set(resolver);
                            return limited.catchError(TimeoutException.class, late -> 0);
                        }))
                .map(all -> Collections.frequency(all, 1));

        int count = received.join();
        running.cancel();
        stopped.await();

        assertThat(accepted).hasValue(count);
    }
}
