package dev.thenable.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Measures the {@link Suite}, or some of its sections, and rewrites their part of the {@link Page}. */
public final class Report {
    /** No further round starts that would end later, which leaves a margin within 28 minutes. */
    private static final Duration TIME_ALLOWED = Duration.ofMinutes(27).plusSeconds(30);

    private final Runner runner;
    private final Rounds rounds;

    private Report(Runner runner) {
        this.runner = runner;
        this.rounds = new Rounds(runner);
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
        Instant start = Instant.now();
        // All trials get their first rounds before any gets more, so that the time left can be shared out.
        for (Instant deadline : List.of(start, start.plus(TIME_ALLOWED))) {
            for (Map.Entry<String, List<Trial>> section : sections.entrySet()) {
                if (chosen.contains(nameOf(section.getKey()))) {
                    System.out.println(section.getKey() + (deadline.equals(start) ? "" : ", with further rounds"));
                    String text = report.measure(section.getValue(), start, deadline);
                    Page.update(sections.keySet(), Map.of(section.getKey(), text));
                }
            }
        }
    }

    /** The same as the heading's anchor. */
    private static String nameOf(String title) {
        return title.toLowerCase(Locale.ROOT).replace(' ', '-');
    }

    private String measure(List<Trial> trials, Instant start, Instant deadline)
            throws IOException, InterruptedException {
        StringBuilder text = new StringBuilder(setting(trials)).append("\n\n").append(Comparison.TABLE_HEAD);
        String lastWork = "";
        for (Trial trial : trials) {
            Scores scores = rounds.measure(trial, deadline);
            for (Comparison line : compare(trial, scores)) {
                String row = line.toTableRow(!line.work().equals(lastWork));
                System.out.print(row);
                text.append(row);
                lastWork = line.work();
            }
            System.out.printf(
                    Locale.ROOT,
                    "  %d rounds took %.0f s; %d s since the start%n",
                    scores.values(Trial.THENABLE).values().size(),
                    scores.secondsInAll(),
                    Duration.between(start, Instant.now()).toSeconds());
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

    private List<Comparison> compare(Trial trial, Scores scores) throws IOException, InterruptedException {
        Samples ours = scores.values(Trial.THENABLE);
        List<Comparison> lines = new ArrayList<>(Comparison.withPeers(trial, scores));
        Trial baseline = trial.baseline;
        if (baseline != null) {
            Scores base = rounds.measure(baseline, Instant.MIN);
            String other = trial.machine == Trial.Machine.JAVA_17
                    ? "JDK " + Runtime.version().feature()
                    : baseline.title;
            lines.add(new Comparison(trial.title, trial.unit, ours, other, base.values(Trial.THENABLE), Double.NaN));
            trial.peers.keySet().stream()
                    .filter(baseline.peers::containsKey)
                    .forEach(peer -> lines.add(new Comparison(
                            trial.title + ", growth in cost",
                            "times",
                            ours.over(base.values(Trial.THENABLE)),
                            Comparison.nameOf(peer),
                            scores.values(peer).over(base.values(peer)),
                            Double.NaN)));
        }
        if (lines.isEmpty()) {
            lines.add(Comparison.alone(trial.title, trial.unit, ours));
        }
        return lines;
    }
}
