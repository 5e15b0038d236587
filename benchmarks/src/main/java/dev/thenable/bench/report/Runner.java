package dev.thenable.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.bench.report.Scores.Score;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;

/** Runs one side of a trial once, in a process of its own, and keeps the score. */
final class Runner {
    private static final Map<String, String> DEFAULTS = Map.of("-wi", "4", "-i", "3", "-w", "300ms", "-r", "250ms");
    private static final String BYTES = ":gc.alloc.rate.norm";

    private final Path results;
    private final Path java17;
    private final String java17Version;

    Runner(Path results, Path java17) throws IOException {
        this.results = results;
        this.java17 = java17;
        Properties release = new Properties();
        try (InputStream in = Files.newInputStream(java17.resolve("release"))) {
            release.load(in);
        }
        this.java17Version = release.getProperty("JAVA_VERSION", "17").replace("\"", "");
    }

    String javaVersion(Trial trial) {
        return trial.machine == Trial.Machine.JAVA_17 ? java17Version : System.getProperty("java.version");
    }

    boolean hasKept(Trial trial, List<String> sides, int round) {
        return sides.stream().allMatch(side -> Files.exists(fileOf(trial, side, round)));
    }

    /** A fork that has a file among the results is not run again. */
    Score fork(Trial trial, String side, int round) throws IOException, InterruptedException {
        Path file = fileOf(trial, side, round);
        if (!Files.exists(file)) {
            long start = System.nanoTime();
            Map<String, Double> scores = side.equals(Trial.NODE) ? Map.of(side, node(trial)) : jmh(trial, side);
            double value = trial.counter.isEmpty()
                    ? score(scores, side)
                    : score(scores, side + ":" + trial.counter) / score(scores, side + ":samples");
            double bytes = scores.getOrDefault(side + BYTES, Double.NaN);
            double seconds = (System.nanoTime() - start) / 1e9;
            Files.move(Files.writeString(results.resolve("partial.txt"), value + " " + bytes + " " + seconds), file);
        }
        String[] kept = Files.readString(file).split(" ", -1);
        return new Score(
                Double.parseDouble(kept[0]) * trial.scale, Double.parseDouble(kept[1]), Double.parseDouble(kept[2]));
    }

    private Path fileOf(Trial trial, String side, int round) {
        String name = String.join(
                " ", trial.benchmark, trial.title, trial.machine.name(), javaVersion(trial), side, "" + round);
        return results.resolve(name.replaceAll("\\W+", "-") + ".txt");
    }

    private static double score(Map<String, Double> scores, String name) {
        return Objects.requireNonNull(scores.get(name), "JMH gave no score for " + name);
    }

    private Map<String, Double> jmh(Trial trial, String side) throws IOException, InterruptedException {
        Path csv = results.resolve("jmh.csv");
        Files.deleteIfExists(csv);
        List<String> arguments = new ArrayList<>(List.of("\\." + trial.benchmark + "\\." + side + "$"));
        arguments.addAll(List.of("-f", "1", "-foe", "true", "-rf", "csv", "-rff", csv.toString()));
        arguments.addAll(trial.options);
        DEFAULTS.forEach((option, value) -> {
            if (!trial.options.contains(option)) {
                arguments.addAll(List.of(option, value));
            }
        });
        if (trial.machine == Trial.Machine.AS_IS) {
            forkFromHere(arguments);
        } else {
            forkFromAnotherJvm(trial.machine, arguments);
        }
        Map<String, Double> scores = new HashMap<>();
        Files.readAllLines(csv).stream()
                .skip(1)
                .map(line -> line.split(",", -1))
                .forEach(cells -> scores.put(
                        cells[0].replace("\"", "").replaceFirst("^dev\\.thenable\\.bench\\.\\w+\\.", ""),
                        Double.parseDouble(cells[4])));
        return scores;
    }

    private void forkFromHere(List<String> arguments) throws IOException {
        Path log = results.resolve("jmh.log");
        List<String> logged = new ArrayList<>(arguments);
        logged.addAll(List.of("-o", log.toString()));
        Locale.setDefault(Locale.US); // JMH writes its numbers in the default locale
        try {
            new org.openjdk.jmh.runner.Runner(new CommandLineOptions(logged.toArray(String[]::new))).run();
        } catch (RunnerException | CommandLineOptionException e) {
            throw new IOException("JMH failed on " + arguments + ". Its output is in " + log + ".", e);
        }
    }

    private void forkFromAnotherJvm(Trial.Machine machine, List<String> arguments)
            throws IOException, InterruptedException {
        Path javaHome = machine == Trial.Machine.JAVA_17 ? java17 : Path.of(System.getProperty("java.home"));
        List<String> command =
                new ArrayList<>(machine == Trial.Machine.ONE_CORE ? List.of("taskset", "-c", "0") : List.of());
        command.addAll(List.of(
                javaHome.resolve("bin/java").toString(),
                "-Duser.language=en",
                "-Duser.country=US",
                "-jar",
                System.getProperty("java.class.path")));
        command.addAll(arguments);
        run(command);
    }

    private static double node(Trial trial) throws IOException, InterruptedException {
        String script;
        try (InputStream in = Objects.requireNonNull(Runner.class.getResourceAsStream("node.js"))) {
            script = new String(in.readAllBytes(), UTF_8);
        }
        return Double.parseDouble(run(List.of("node", "-e", script, trial.benchmark, "" + trial.nodeSize)));
    }

    static String run(List<String> command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(command.get(0) + " failed:\n" + output);
        }
        return output.strip();
    }
}
