package dev.thenable.samples;

import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class TourTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    @Test
    void noArgumentsRunTheWholeTour() {
        var random = new SplittableRandom(1);
        int max = Integer.MIN_VALUE;
        for (int i = 0; i < 50_000_000; i++) {
            max = Math.max(max, random.nextInt());
        }

        Run run = Run.piped();

        assertThat(run.err()).isEmpty();
        assertThat(run.exitCode()).isZero();
        assertThat(run.lines())
                .containsSequence(
                        "callbacks Hello from the third file",
                        "then Hello from the third file",
                        "await Hello from the third file")
                .containsSequence("A start", "B start", "C start", "A end", "B end", "C end");
        assertThat(run.out())
                .contains("one thread  " + max, "every core  " + max)
                .containsPattern("timer ticked [1-9]");
    }

    @Test
    void threeSleepsOfASecondTakeOneSecond() {
        var out = new StringWriter();
        Promise.startOn(test.loop(), () -> ThreeWorkers.show(new PrintWriter(out)))
                .join();

        assertThat(out.toString()).contains(String.format("gathered [A, B, C] in %.2f s", 1.0));
    }

    @Test
    void theBodiesRunOnTheLoopsOwnThread() {
        Set<Thread> writers = new HashSet<>();
        var out = new PrintWriter(new StringWriter()) {
            @Override
            public void println(String line) {
                writers.add(Thread.currentThread());
            }
        };

        Thread loopThread = Promise.startOn(test.loop(), () -> {
                    Thread own = Thread.currentThread();
                    return ThreeWorkers.show(out).map(shown -> own);
                })
                .join();

        assertThat(writers).containsExactly(loopThread);
    }

    @Test
    void everyStyleFollowsTheNamesAndPassesOnAnError(@TempDir Path dir) throws IOException {
        Files.writeString(dir.resolve("a.txt"), "second");
        Files.writeString(dir.resolve("second"), "missing");
        var files = new ThreeFiles(dir);

        List<ThrowingCallable> styles = List.of(
                () -> await(Promise.<String>create(result -> files.withCallbacks(result::reject, result::resolve))),
                () -> await(files.withThen()),
                () -> await(files.withAwait()));

        assertThat(styles)
                .allSatisfy(style -> assertThatThrownBy(style)
                        .isInstanceOf(NoSuchFileException.class)
                        .hasMessage(dir.resolve("missing").toString()));
    }

    @Test
    void helpListsTheSamplesAndTheirOptions() {
        assertThat(Run.piped("--help").out()).contains("tour", "wordcount");
        assertThat(Run.piped("wordcount", "--help").out()).contains("DIR", "--top", "--charset", "--concurrency");
    }
}
