package checks;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.test.PromiseAssertions.assertFulfils;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.test.TestLoop;
import dev.thenable.test.ThenableExtension;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A user's test, which needs both test-kit and await-compiler to pass. */
@Threadless
@ExtendWith(ThenableExtension.class)
class ToolsTest {
    @Test
    void aThreadlessBodySleepsForAnHourOfTestTime(TestLoop time) {
        Promise<Thread> ofHandler = Promise.resolve("any").map(value -> Thread.currentThread());
        Promise<Thread> ofBody = async(() -> {
            await(Promise.sleep(Duration.ofHours(1)));
            return Thread.currentThread();
        });
        time.advance(Duration.ofHours(1));
        assertSame(assertFulfils(ofHandler), assertFulfils(ofBody));
    }

    @Test
    void theKitIsOnThePathThatWasAskedFor() {
        assertEquals(System.getProperty("path"), TestLoop.class.getModule().isNamed() ? "module" : "class");
    }
}
