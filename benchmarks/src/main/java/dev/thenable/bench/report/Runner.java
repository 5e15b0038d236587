package dev.thenable.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;

/** Runs one side of a trial once, in a process of its own. */
final class Runner {
    private static final Map<String, String> DEFAULTS = Map.of("-wi", "4", "-i", "7", "-w", "250ms", "-r", "80ms");
    private static final Path LOG = Path.of("benchmarks", "target", "jmh.log");

    /** Other work on the machine only ever adds time, so the faster iterations are the steadier figure. */
    private static final double PERCENTILE = 25;

    private final Path java17;

    Runner(Path java17) {
        this.java17 = java17;
    }

    /** Nanoseconds or bytes for one operation. */
    double fork(Trial trial, String side) throws IOException, InterruptedException {
        if (side.equals(Peer.NODE.side)) {
            return node();
        }
        RunResult result = jmh(trial, side);
        return trial.weighs
                ? Objects.requireNonNull(result.getSecondaryResults().get("bytesEach"))
                        .getScore()
                : result.getPrimaryResult().getStatistics().getPercentile(PERCENTILE);
    }

    private RunResult jmh(Trial trial, String side) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("\\." + trial.benchmark + "\\." + side + "$"));
        arguments.addAll(List.of("-f", "1", "-foe", "true", "-tu", "ns", "-o", LOG.toString()));
        arguments.addAll(List.of("-jvmArgsAppend", "-Xms" + trial.heap + " -Xmx" + trial.heap));
        arguments.addAll(trial.options);
        if (trial.onJava17) {
            arguments.addAll(List.of("-jvm", java17.toString()));
        }
        DEFAULTS.forEach((option, value) -> {
            if (!trial.options.contains(option)) {
                arguments.addAll(List.of(option, value));
            }
        });
        try {
            return new org.openjdk.jmh.runner.Runner(new CommandLineOptions(arguments.toArray(String[]::new)))
                    .runSingle();
        } catch (RunnerException | CommandLineOptionException e) {
            throw new IOException("JMH failed on " + arguments + ". Its output is in " + LOG + ".", e);
        }
    }

    private static double node() throws IOException, InterruptedException {
        try (InputStream script = Objects.requireNonNull(Runner.class.getResourceAsStream("generators.js"))) {
            return Double.parseDouble(output("node", "-e", new String(script.readAllBytes(), UTF_8)));
        }
    }

    static String output(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(command[0] + " failed:\n" + output);
        }
        return output.strip();
    }
}
