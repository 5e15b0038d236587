package dev.thenable.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** Measures the {@link Suite}, and rewrites the marked part of docs/performance.md. */
public final class Report {
    private static final Path PAGE = Path.of("docs", "performance.md");
    private static final String START = "<!-- generated -->\n";
    private static final String END = "<!-- end of generated -->\n";

    private final List<Suite.Section> sections = Suite.sections();
    private final Map<Trial, Scores> scores = new LinkedHashMap<>();
    private final Runner runner;

    private Report(Runner runner) {
        this.runner = runner;
        sections.forEach(section -> section.trials().forEach(trial -> scores.put(trial, new Scores(trial))));
    }

    /** Takes the home of a JDK 17, and the minutes after which no further round starts. */
    public static void write(List<String> arguments) throws IOException, InterruptedException {
        if (arguments.size() != 2
                || !Files.isExecutable(Path.of(arguments.get(0), "bin", "java"))
                || !arguments.get(1).matches("\\d{1,4}")
                || !Files.exists(PAGE)) {
            System.err.println("Usage, from the project's root:");
            System.err.println("  java -jar benchmarks/target/benchmarks.jar report JDK_17_HOME MINUTES");
            System.exit(2);
        }
        Instant deadline = Instant.now().plus(Duration.ofMinutes(Integer.parseInt(arguments.get(1))));
        Report report = new Report(new Runner(Path.of(arguments.get(0), "bin", "java")));
        String setting = setting();
        report.playWhile(Scores::needsRound);
        report.playWhile(trial -> trial.wantsRound() && Instant.now().isBefore(deadline));
        String page = Files.readString(PAGE);
        String head = page.substring(0, page.indexOf(START) + START.length());
        Files.writeString(PAGE, head + setting + report.tables() + page.substring(page.indexOf(END)));
    }

    /** Each trial gets a round before any gets another. */
    private void playWhile(Predicate<Scores> isDue) throws IOException, InterruptedException {
        while (scores.values().stream().anyMatch(isDue)) {
            for (Map.Entry<Trial, Scores> trial : scores.entrySet()) {
                if (isDue.test(trial.getValue())) {
                    System.out.println(trial.getKey().lines.get(0).title());
                    trial.getValue().playRound(runner);
                }
            }
        }
    }

    private String tables() {
        StringBuilder text = new StringBuilder();
        for (Suite.Section section : sections) {
            text.append("## ").append(section.title()).append("\n\n").append(Scores.TABLE_HEAD);
            scores.forEach((trial, score) -> text.append(section.trials().contains(trial) ? score.tableRows() : ""));
            text.append('\n');
        }
        return text.toString();
    }

    private static String setting() throws IOException, InterruptedException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        String processor = (Files.exists(cpuInfo) ? Files.readAllLines(cpuInfo) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
        return String.format(
                Locale.ROOT,
                "Measured in one run on %d cores (%s, %s), with JDK %s and Node %s.\n\n",
                Runtime.getRuntime().availableProcessors(),
                processor,
                System.getProperty("os.name"),
                System.getProperty("java.version"),
                Runner.output("node", "--version"));
    }
}
