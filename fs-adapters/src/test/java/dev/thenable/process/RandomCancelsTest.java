package dev.thenable.process;

import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class RandomCancelsTest extends ProcessFixture {
    private static final List<String> SCRIPTS =
            List.of("echo hi", "exec NAP", "NAP & NAP & wait", "NAP | (NAP; :)", "yes >&2; NAP", "cat; NAP");

    private final Random random = new Random(15);

    @Test
    void n4_runsWithRandomCancelsLeaveNothingBehind() throws Exception {
        cancelAtRandom(40);
    }

    @Test
    @Tag("slow")
    void n4_aThousandLeaveNoIdleThreadEither() throws Exception {
        cancelAtRandom(1_000);
        eventually()
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("thenable-io-")));
    }

    private void cancelAtRandom(int count) throws Exception {
        Set<String> pipesBefore = openPipes();
        List<ProcessHandle> childrenBefore = ProcessHandle.current().children().toList();
        List<Boolean> cutShort = outcomeOf(() -> Promise.mapConcurrent(Collections.nCopies(count, 0), 4, any -> one()));
        assertThat(test.loop().closeGracefully(ofSeconds(30))).isTrue();

        // A write to a child that has exited may fail just as the timeout withdraws from it, and is then reported (E3).
        assertThat(test.takeReports()).allMatch(report -> report.toString().contains("takes no more input"));
        assertThat(Collections.frequency(cutShort, true)).isGreaterThan(count / 2);
        assertThat(sleepers()).isEmpty();
        assertThat(ProcessHandle.current().children()).isSubsetOf(childrenBefore);
        eventually().until(() -> pipesBefore.containsAll(openPipes()));
        eventually()
                .until(() -> Thread.getAllStackTraces().values().stream()
                        .flatMap(Arrays::stream)
                        .noneMatch(frame -> frame.getClassName().startsWith("java.lang.ProcessImpl")
                                || frame.getMethodName().equals("readOnce")
                                || frame.getMethodName().equals("performCalls")));
    }

    /** Gives whether it was cancelled, once its processes have ended. */
    private Promise<Boolean> one() {
        ProcessBuilder command = sh(SCRIPTS.get(random.nextInt(SCRIPTS.size())));
        Promise<?> work = switch (random.nextInt(4)) {
            case 0 -> Promise.using(AsyncProcess.start(command), RandomCancelsTest::talk, AsyncProcess::closeAsync);
            case 1 -> AsyncProcess.start(command).then(AsyncProcess::closeAsync);
            default -> AsyncProcess.run(command);
        };
        return work.timeout(ofNanos(random.nextInt(10_000_000)))
                .map(done -> false)
                .catchError(TimeoutException.class, late -> true)
                .finallyThen(() -> work.andFinally(() -> {}).catchAccept(cancelled -> {}));
    }

    private static Promise<?> talk(AsyncProcess child) {
        return Promise.allSettled(List.of(
                child.write(ByteBuffer.allocate(200_000)),
                child.stdout().chunks().forEach(chunk -> {}),
                child.exit()));
    }

    private static Set<String> openPipes() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors
                    .map(RandomCancelsTest::targetOf)
                    .filter(target -> target.startsWith("pipe:") || target.endsWith("/stat"))
                    .collect(Collectors.toSet());
        }
    }

    private static String targetOf(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }
}
