package dev.thenable.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.bench.Loops.ThenableLoop;
import dev.thenable.process.AsyncProcess;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Runs {@code echo} 500 times, four at once, and reads each exit code and merged output. An operation is all 500. */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class ShortCommands extends Row {
    private static final int COMMANDS = 500;
    private static final int AT_ONCE = 4;

    private final List<Integer> numbers = IntStream.range(0, COMMANDS).boxed().toList();

    /** The executor of the side that has none of its own. */
    @State(Scope.Thread)
    public static class Threads {
        final ExecutorService executor = Executors.newFixedThreadPool(AT_ONCE);

        @TearDown
        public void close() {
            executor.shutdownNow();
        }
    }

    @Benchmark
    public void thenable(ThenableLoop side) throws Exception {
        CompletableFuture<List<Integer>> all = new CompletableFuture<>();
        side.loop.execute(() -> Promise.mapConcurrent(
                        numbers,
                        AT_ONCE,
                        number -> AsyncProcess.run(echo(number))
                                .map(result -> echoed(result.stdout(), result.exitCode())))
                .thenAccept(all::complete)
                .catchAccept(all::completeExceptionally));
        checkSum(all.get(PATIENCE_SECONDS, TimeUnit.SECONDS));
    }

    /** With the outputs merged, one thread reads a command safely, and needs no hand-off. */
    @Benchmark
    public void pool(Threads side) throws Exception {
        List<Callable<Integer>> commands = numbers.stream()
                .<Callable<Integer>>map(number -> () -> runToEnd(echo(number)))
                .toList();
        List<Integer> all = new ArrayList<>();
        for (Future<Integer> command : side.executor.invokeAll(commands)) {
            all.add(command.get());
        }
        checkSum(all);
    }

    private static int runToEnd(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return echoed(output, process.waitFor());
    }

    private static ProcessBuilder echo(int number) {
        return new ProcessBuilder("echo", Integer.toString(number)).redirectErrorStream(true);
    }

    private static int echoed(String output, int exitCode) {
        check(0, exitCode);
        return Integer.parseInt(output.strip());
    }

    private static void checkSum(List<Integer> echoed) {
        check(
                (long) COMMANDS * (COMMANDS - 1) / 2,
                echoed.stream().mapToInt(Integer::intValue).sum());
    }
}
