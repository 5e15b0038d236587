package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.testing.LoopExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Set the property {@code bodies} to try another number. */
@Threadless
class MillionDumpTest {
    private static final int BODIES = Integer.getInteger("bodies", 50_000);
    private static final int CANCELLED_AT_ONCE = 1_000;

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @Test
    void aDumpOfVeryManyBodiesAndTimersIsFourLines() throws Exception {
        EventLoop loop = test.loop();
        List<Promise<?>> bodies = new ArrayList<>();
        test.run(() -> {
            for (int i = 0; i < BODIES; i++) {
                bodies.add(async(() -> {
                    await(Promise.sleep(Duration.ofHours(1)));
                }));
            }
        });

        String dump = loop.dump();
        // A few at a time, since closing would give all of them together 5 real seconds to end (L1).
        for (int from = 0; from < BODIES; from += CANCELLED_AT_ONCE) {
            List<Promise<?>> some = bodies.subList(from, Math.min(BODIES, from + CANCELLED_AT_ONCE));
            test.run(() -> some.forEach(Promise::cancel));
        }

        assertThat(dump.lines()).hasSize(4);
        assertThat(dump)
                .contains(BODIES + " x suspended body\n", "(MillionDumpTest.java:", BODIES + " x sleep, due in ");
    }
}
