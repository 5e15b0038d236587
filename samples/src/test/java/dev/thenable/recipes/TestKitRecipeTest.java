package dev.thenable.recipes;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.test.PromiseAssertions.assertFulfils;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Retry;
import dev.thenable.promise.Threadless;
import dev.thenable.test.TestLoop;
import dev.thenable.test.ThenableExtension;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Threadless
@ExtendWith(ThenableExtension.class)
class TestKitRecipeTest {
    private int calls;

    @Test
    void givesUpAfterAnHour(TestLoop time) {
        Retry everyMinute =
                Retry.attempts(61).backoff(ofMinutes(1), ofMinutes(1)).jitter(0);
        Promise<String> reply = Promise.retry(everyMinute, () -> {
            calls++;
            return Promise.reject(new IOException("down"));
        });

        time.advance(ofMinutes(30));
        assertThat(calls).isEqualTo(31);

        time.advance(ofMinutes(30));
        assertThat(assertRejects(IOException.class, reply)).hasMessage("down");
    }

    @Test
    void reportsWhatNobodyHandles(TestLoop time) {
        var unused = Promise.reject(new IOException("lost"));
        assertThat(time.takeReports())
                .singleElement()
                .extracting(Throwable::getCause)
                .isInstanceOf(IOException.class);
    }

    @Test
    void tellsAnotherThread() throws Exception {
        var told = new AtomicBoolean();
        var unused = Promise.resolve("done").thenAccept(done -> new Thread(() -> told.set(true)).start());
        await(Promise.blocking(() -> Awaitility.await().untilTrue(told)));
    }

    @Test
    void theTestKeepsItsThreadWhileItsBodiesHaveNone(TestLoop time) throws Exception {
        Thread ofHandlers = await(Promise.resolve(1).map(one -> Thread.currentThread()));
        Promise<Thread> ofBody = async(() -> {
            await(Promise.sleep(ofHours(1)));
            return Thread.currentThread();
        });
        time.advance(ofHours(1));
        assertThat(assertFulfils(ofBody)).isSameAs(ofHandlers).isNotSameAs(Thread.currentThread());
    }
}
