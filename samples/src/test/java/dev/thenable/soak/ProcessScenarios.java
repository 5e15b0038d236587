package dev.thenable.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.process.AsyncProcess;
import dev.thenable.promise.Promise;
import java.util.Map;

/** The soak's work with child processes. */
final class ProcessScenarios {
    private ProcessScenarios() {}

    static Map<String, Scenario> all() {
        return Map.of("process", trial -> trial.oneIn(2) ? run(trial) : converse(trial));
    }

    private static Promise<Integer> run(Trial trial) {
        return AsyncProcess.run(new ProcessBuilder("echo", Integer.toString(trial.size)))
                .map(result -> trial.orFail(Integer.parseInt(result.stdout().strip())));
    }

    /** Its input stays open, so only the release ends it. */
    private static Promise<Integer> converse(Trial trial) {
        return Promise.using(
                AsyncProcess.start(new ProcessBuilder("cat")),
                cat -> cat.write(UTF_8.encode("1\n".repeat(trial.size)))
                        .then(sent -> cat.stdout()
                                .lines()
                                .take(trial.size)
                                .fold(0, (total, line) -> total + trial.orFail(Integer.parseInt(line)))),
                AsyncProcess::closeAsync);
    }
}
