package dev.thenable.bench.report;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.thenable.bench.report.Runner.Score;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Measures the {@link Suite}, or some of its sections, and rewrites their part of the {@link Page}. */
public final class Report {
    private static final Map<String, String> NAMES = Map.ofEntries(
            entry("completableFuture", "CompletableFuture"),
            entry("completableFutureOnExecutor", "CompletableFuture, one-thread executor"),
            entry("guava", "Guava"),
            entry("vavr", "Vavr"),
            entry("vertx", "Vert.x"),
            entry("activej", "ActiveJ"),
            entry("kotlin", "Kotlin"),
            entry("reactor", "Reactor"),
            entry("node", "Node"),
            entry("netty", "Netty, default loop"),
            entry("nettyNio", "Netty, NIO loop"),
            entry("listeners", "hand-written listeners"),
            entry("virtualThreads", "plain virtual threads"),
            entry("recursiveTask", "RecursiveTask"),
            entry("parallelStream", "parallel stream"),
            entry("oneThread", "one thread"),
            entry("pool", "ProcessBuilder on a pool"),
            entry("bufferedReader", "BufferedReader"));

    private final Runner runner;

    private Report(Runner runner) {
        this.runner = runner;
    }

    /** Takes the home of a JDK 17, and then perhaps {@code --only} and the names of sections. */
    public static void write(List<String> arguments) throws IOException, InterruptedException {
        Map<String, List<Trial>> sections = Suite.sections();
        List<String> names = sections.keySet().stream().map(Report::nameOf).toList();
        boolean some = arguments.size() > 2 && arguments.get(1).equals("--only");
        List<String> chosen = some ? arguments.subList(2, arguments.size()) : names;
        if (!(some || arguments.size() == 1)
                || !names.containsAll(chosen)
                || !Files.isExecutable(Path.of(arguments.get(0), "bin", "java"))
                || !Files.exists(Page.FILE)) {
            System.err.println("Usage, from the project's root:");
            System.err.println("  java -jar benchmarks/target/benchmarks.jar report JDK_17_HOME [--only SECTION...]");
            System.err.println("Sections: " + String.join(" ", names));
            System.exit(2);
        }
        Path results = Files.createDirectories(Path.of("benchmarks", "target", "results"));
        Report report = new Report(new Runner(results, Path.of(arguments.get(0))));
        for (Map.Entry<String, List<Trial>> section : sections.entrySet()) {
            if (chosen.contains(nameOf(section.getKey()))) {
                System.out.println(section.getKey());
                Page.update(sections.keySet(), Map.of(section.getKey(), report.measure(section.getValue())));
            }
        }
    }

    /** The same as the heading's anchor. */
    private static String nameOf(String title) {
        return title.toLowerCase(Locale.ROOT).replace(' ', '-');
    }

    private String measure(List<Trial> trials) throws IOException, InterruptedException {
        StringBuilder text = new StringBuilder(setting(trials));
        text.append(
                "\n\n| Work | Thenable | Compared with | Its figure | Ratio | Target |\n|---|--:|---|--:|--:|---|\n");
        String lastWork = "";
        for (Trial trial : trials) {
            for (Comparison line : compare(trial)) {
                String row = line.toTableRow(!line.work().equals(lastWork));
                System.out.print(row);
                text.append(row);
                lastWork = line.work();
            }
        }
        return text.toString();
    }

    private String setting(List<Trial> trials) throws IOException, InterruptedException {
        String runtimes = trials.stream()
                .flatMap(trial -> Stream.of(trial, trial.baseline))
                .filter(Objects::nonNull)
                .map(trial -> "JDK " + runner.javaVersion(trial))
                .distinct()
                .collect(Collectors.joining(" and "));
        if (trials.stream().anyMatch(trial -> trial.peers.containsKey(Trial.NODE))) {
            runtimes += " and Node " + Runner.run(List.of("node", "--version"));
        }
        return String.format(
                Locale.ROOT,
                "Measured on %d cores (%s, %s), with %s.",
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                runtimes);
    }

    private List<Comparison> compare(Trial trial) throws IOException, InterruptedException {
        Map<String, Score> scores = runner.measure(trial);
        Score ours = requireNonNull(scores.get(Trial.THENABLE));
        List<Comparison> lines = new ArrayList<>();
        trial.peers.forEach((peer, target) -> lines.add(new Comparison(
                trial.title,
                trial.unit,
                ours.value(),
                requireNonNull(NAMES.get(peer)),
                requireNonNull(scores.get(peer)).value(),
                target)));
        if (trial.countsBytes) {
            String work = trial.title + ", allocated";
            Score future = scores.get("completableFuture");
            lines.add(
                    future == null
                            ? new Comparison(work, "B", ours.bytes(), "", Double.NaN, Double.NaN)
                            : new Comparison(work, "B", ours.bytes(), "CompletableFuture", future.bytes(), 1));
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
                    requireNonNull(runner.measure(trial.baseline).get(Trial.THENABLE))
                            .value(),
                    Double.NaN));
        }
        if (lines.isEmpty()) {
            lines.add(new Comparison(trial.title, trial.unit, ours.value(), "", Double.NaN, Double.NaN));
        }
        return lines;
    }
}
