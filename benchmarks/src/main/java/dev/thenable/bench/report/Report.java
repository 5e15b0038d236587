package dev.thenable.bench.report;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.thenable.bench.report.Runner.Score;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Measures the {@link Suite}, and rewrites the marked part of docs/performance.md and its chart. */
public final class Report {
    private static final Path PAGE = Path.of("docs", "performance.md");
    private static final String START = "<!-- generated -->\n";
    private static final String END = "<!-- end of generated -->\n";
    private static final Map<String, String> NAMES = Map.ofEntries(
            entry("completableFuture", "CompletableFuture"),
            entry("completableFutureOnExecutor", "CompletableFuture, one-thread executor"),
            entry("guava", "Guava"),
            entry("vavr", "Vavr"),
            entry("vertx", "Vert.x"),
            entry("activej", "ActiveJ"),
            entry("node", "Node"),
            entry("netty", "Netty, default loop"),
            entry("nettyNio", "Netty, NIO loop"),
            entry("virtualThreads", "plain virtual threads"),
            entry("recursiveTask", "RecursiveTask"),
            entry("parallelStream", "parallel stream"),
            entry("oneThread", "one thread"),
            entry("bufferedReader", "BufferedReader"));

    private final Map<Trial, Score> own = new HashMap<>();
    private final Runner runner;

    private Report(Runner runner) {
        this.runner = runner;
    }

    /** The one argument is the home of a JDK 17. */
    public static void write(List<String> arguments) throws IOException, InterruptedException {
        if (arguments.size() != 1
                || !Files.isExecutable(Path.of(arguments.get(0), "bin", "java"))
                || !Files.exists(PAGE)) {
            System.err.println(
                    "Usage, from the project's root: java -jar benchmarks/target/benchmarks.jar report JDK_17_HOME");
            System.exit(2);
        }
        Path results = Files.createDirectories(Path.of("benchmarks", "target", "results"));
        new Report(new Runner(results, Path.of(arguments.get(0)))).write();
    }

    private void write() throws IOException, InterruptedException {
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "Measured on %d cores (%s, %s), with JDK %s and Node %s.\n\n![Ratios to the peers](performance.svg)\n",
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                System.getProperty("java.version"),
                Runner.run(List.of("node", "--version"))));
        List<Comparison> all = new ArrayList<>();
        for (Map.Entry<String, List<Trial>> section : Suite.sections().entrySet()) {
            text.append("\n## ").append(section.getKey()).append("\n\n");
            text.append(
                    "| Work | Thenable | Compared with | Its figure | Ratio | Target |\n|---|--:|---|--:|--:|---|\n");
            for (Trial trial : section.getValue()) {
                for (Comparison line : compare(trial)) {
                    String row = line.toTableRow(
                            all.isEmpty() || !all.get(all.size() - 1).work().equals(line.work()));
                    System.out.print(row);
                    text.append(row);
                    all.add(line);
                }
            }
        }
        String page = Files.readString(PAGE);
        Files.writeString(
                PAGE, page.substring(0, page.indexOf(START)) + START + text + "\n" + page.substring(page.indexOf(END)));
        Files.writeString(PAGE.resolveSibling("performance.svg"), Chart.of(all));
    }

    private List<Comparison> compare(Trial trial) throws IOException, InterruptedException {
        Map<String, Score> scores = runner.measure(trial);
        Score ours = requireNonNull(scores.get(Trial.THENABLE));
        own.put(trial, ours);
        List<Comparison> lines = new ArrayList<>();
        trial.peers.forEach((peer, target) -> lines.add(new Comparison(
                trial.title,
                trial.unit,
                ours.value(),
                requireNonNull(NAMES.get(peer)),
                requireNonNull(scores.get(peer)).value(),
                target)));
        if (trial.countsBytes) {
            double theirs = requireNonNull(scores.get("completableFuture")).bytes();
            lines.add(new Comparison(trial.title + ", allocated", "B", ours.bytes(), "CompletableFuture", theirs, 1));
        }
        if (!Double.isNaN(trial.limit)) {
            lines.add(new Comparison(trial.title, trial.unit, ours.value(), "the budget", trial.limit, 1));
        }
        if (trial.baseline != null) {
            String other = trial.machine == Trial.Machine.JAVA_17
                    ? "JDK " + Runtime.version().feature()
                    : trial.baseline.title;
            lines.add(new Comparison(
                    trial.title,
                    trial.unit,
                    ours.value(),
                    other,
                    requireNonNull(own.get(trial.baseline)).value(),
                    Double.NaN));
        }
        if (lines.isEmpty()) {
            lines.add(new Comparison(trial.title, trial.unit, ours.value(), "", Double.NaN, Double.NaN));
        }
        return lines;
    }
}
