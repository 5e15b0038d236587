package dev.thenable.bench;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.promise.Promise;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** Adds up the lengths of a million lines of 0 to 120 characters, from a cached file. An operation is the whole file. */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH calls the setup
public class Lines extends Row {
    private static final int LINES = 1_000_000;

    private Path file;
    private long written;

    @Setup
    public void write() throws IOException {
        file = Files.createTempFile("thenable-lines", ".txt");
        var random = new SplittableRandom(1);
        try (Writer out = Files.newBufferedWriter(file)) {
            for (int i = 0; i < LINES; i++) {
                int length = random.nextInt(121);
                out.append("x".repeat(length)).append('\n');
                written += length;
            }
        }
    }

    @TearDown
    public void delete() throws IOException {
        Files.delete(file);
    }

    @Benchmark
    public void thenable(Loops.ThenableLoop on, Blackhole sink) {
        long[] read = {0};
        Promise.startOn(
                        on.loop,
                        () -> AsyncFiles.lines(file)
                                .forEach(line -> {
                                    sink.consume(line);
                                    read[0] += line.length();
                                })
                                .timeout(Duration.ofSeconds(PATIENCE_SECONDS)))
                .join();
        check(written, read[0]);
    }

    @Benchmark
    public void bufferedReader(Blackhole sink) throws IOException {
        long read = 0;
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                sink.consume(line);
                read += line.length();
            }
        }
        check(written, read);
    }
}
