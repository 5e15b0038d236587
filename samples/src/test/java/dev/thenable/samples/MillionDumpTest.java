package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.testing.LoopExtension;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Set the property {@code bodies} to try another number. */
@Threadless
class MillionDumpTest {
    private static final int BODIES = Integer.getInteger("bodies", 50_000);

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @Test
    void aDumpOfVeryManyBodiesAndTimersIsFourLines() throws Exception {
        EventLoop loop = test.loop();
        test.run(() -> {
            for (int i = 0; i < BODIES; i++) {
                async(() -> {
                    await(Promise.sleep(Duration.ofHours(1)));
                });
            }
        });

        String dump = loop.dump();
        loop.close();

        assertThat(dump.lines()).hasSize(4);
        assertThat(dump)
                .contains(BODIES + " x suspended body\n", "(MillionDumpTest.java:", BODIES + " x sleep, due in ");
    }
}
