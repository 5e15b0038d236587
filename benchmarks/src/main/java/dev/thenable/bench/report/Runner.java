package dev.thenable.bench.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs one trial, Thenable and its peers in one go, in processes of their own. */
final class Runner {
    private static final int FORKS = 3;
    private static final Map<String, String> DEFAULTS = Map.of("-wi", "4", "-i", "5", "-w", "400ms", "-r", "400ms");
    private static final String BYTES = ":gc.alloc.rate.norm";

    /** @param bytes allocated for one operation, or NaN if not counted */
    record Score(double value, double bytes) {}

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

    /** Each side's median fork. The sides take turns, so that a slow spell of the machine doesn't fall on one alone. */
    Map<String, Score> measure(Trial trial) throws IOException, InterruptedException {
        List<Map<String, Score>> forks = new ArrayList<>();
        for (int fork = 1; fork <= FORKS; fork++) {
            forks.add(measureOnce(trial, fork));
        }
        return sides(trial).collect(Collectors.toMap(side -> side, side -> median(forks, side)));
    }

    private static Score median(List<Map<String, Score>> forks, String side) {
        return forks.stream()
                .map(fork -> Objects.requireNonNull(fork.get(side)))
                .sorted(Comparator.comparingDouble(Score::value))
                .toList()
                .get(FORKS / 2);
    }

    /** A fork that has a file among the results is not run again. */
    private Map<String, Score> measureOnce(Trial trial, int fork) throws IOException, InterruptedException {
        String name = fork + " " + trial.benchmark + " " + trial.title + " " + trial.machine + " " + javaVersion(trial);
        Path csv = results.resolve(name.replaceAll("\\W+", "-") + ".csv");
        if (!Files.exists(csv)) {
            Path partial = results.resolve("partial.csv");
            run(jmh(trial, partial));
            if (trial.peers.containsKey(Trial.NODE)) {
                Files.writeString(partial, "\"node\",,,," + node(trial) + "\n", StandardOpenOption.APPEND);
            }
            Files.move(partial, csv);
        }
        Map<String, Double> scores = new HashMap<>();
        Files.readAllLines(csv).stream()
                .skip(1)
                .map(line -> line.split(",", -1))
                .forEach(cells -> scores.put(
                        cells[0].replace("\"", "").replaceFirst("^dev\\.thenable\\.bench\\.\\w+\\.", ""),
                        Double.parseDouble(cells[4])));
        Map<String, Score> sides = new HashMap<>();
        for (String side : sides(trial).toList()) {
            double value = trial.counter.isEmpty()
                    ? score(scores, side)
                    : score(scores, side + ":" + trial.counter) / score(scores, side + ":samples");
            sides.put(side, new Score(value * trial.scale, scores.getOrDefault(side + BYTES, Double.NaN)));
        }
        return sides;
    }

    private static double score(Map<String, Double> scores, String name) {
        return Objects.requireNonNull(scores.get(name), "JMH gave no score for " + name);
    }

    private static Stream<String> sides(Trial trial) {
        return Stream.concat(Stream.of(Trial.THENABLE), trial.peers.keySet().stream());
    }

    private List<String> jmh(Trial trial, Path csv) {
        Path javaHome = trial.machine == Trial.Machine.JAVA_17 ? java17 : Path.of(System.getProperty("java.home"));
        List<String> command =
                new ArrayList<>(trial.machine == Trial.Machine.ONE_CORE ? List.of("taskset", "-c", "0") : List.of());
        command.addAll(List.of(
                javaHome.resolve("bin/java").toString(),
                "-Duser.language=en",
                "-Duser.country=US",
                "-jar",
                System.getProperty("java.class.path")));
        command.add("\\." + trial.benchmark + "\\.(" + sides(trial).collect(Collectors.joining("|")) + ")$");
        command.addAll(List.of("-f", "1", "-rf", "csv", "-rff", csv.toString()));
        command.addAll(trial.options);
        DEFAULTS.forEach((option, value) -> {
            if (!trial.options.contains(option)) {
                command.addAll(List.of(option, value));
            }
        });
        return command;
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
