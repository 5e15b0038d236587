package dev.thenable.loop;

import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.thenable.testing.LoopExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(LoopExtension.HOSTED_TOO)
class ErrorHandlerTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final Error boom = new StackOverflowError("boom");

    private void explode() {
        throw boom;
    }

    @Test
    void e4_aThrowFromATaskMicrotaskOrTimerIsReportedAsItIs() throws Exception {
        test.loop().execute(this::explode);
        assertThat(test.takeReport()).isSameAs(boom);
        test.run(() -> test.loop().queueMicrotask(this::explode));
        assertThat(test.takeReport()).isSameAs(boom);
        test.loop().setTimeout(Duration.ZERO, this::explode);
        assertThat(test.takeReport()).isSameAs(boom);
    }

    @Test
    void e4_theDefaultHandlerLogsTheError() {
        assertThat(loggedDuring(() -> {
                    try (EventLoop loop =
                            EventLoop.builder().stallThreshold(PATIENCE).build()) {
                        loop.execute(this::explode);
                    }
                }))
                .containsExactly(boom);
    }

    @Test
    void e4_theLoopSurvivesAHandlerThatRethrows() {
        List<Throwable> handled = new CopyOnWriteArrayList<>();
        test.loop().setErrorHandler(error -> {
            handled.add(error);
            throw boom;
        });
        List<Throwable> logged = loggedDuring(() -> {
            test.loop().execute(this::explode);
            test.loop().execute(this::explode);
            closeFully(test.loop());
        });
        assertThat(handled).containsExactly(boom, boom);
        assertThat(logged).contains(boom);
    }

    @Test
    void e6_nullArgumentsThrowAtTheCall() {
        EventLoop loop = test.loop();
        assertThat(Stream.<ThrowingCallable>of(
                        () -> loop.execute(null),
                        () -> loop.queueMicrotask(null),
                        () -> loop.setTimeout(null, this::explode),
                        () -> loop.setTimeout(Duration.ZERO, null),
                        () -> loop.setInterval(null, this::explode),
                        () -> loop.setInterval(Duration.ofDays(1), null),
                        () -> loop.setErrorHandler(null),
                        () -> EventLoop.builder().name(null)))
                .allSatisfy(call -> assertThatNullPointerException().isThrownBy(call));
    }

    @Test
    void e6_senselessArgumentsThrowAtTheCall() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EventLoop.builder().maxQueuedTasks(0));
        assertThatIllegalArgumentException().isThrownBy(() -> test.loop().setInterval(Duration.ZERO, this::explode));
    }

    /** System.Logger ends in the root logger's handlers, whose filter here keeps the records off the console. */
    private static List<Throwable> loggedDuring(Runnable code) {
        List<Throwable> logged = new CopyOnWriteArrayList<>();
        var console = Logger.getLogger("").getHandlers()[0];
        console.setFilter(entry -> !logged.add(entry.getThrown()));
        try {
            code.run();
        } finally {
            console.setFilter(null);
        }
        return logged;
    }

    @Test
    void e4_whenTheHandlerThrowsBothErrorsAreLogged() {
        IllegalStateException fromHandler = new IllegalStateException();
        test.loop().setErrorHandler(error -> {
            throw fromHandler;
        });
        assertThat(loggedDuring(() -> {
                    test.loop().execute(this::explode);
                    closeFully(test.loop());
                }))
                .containsExactly(boom, fromHandler);
    }
}
