package dev.thenable.bench.report;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Decides which forks a trial gets. The sides take turns, so that a slow spell doesn't fall on one alone. */
final class Rounds {
    private static final int FEWEST = 3;
    private static final int MOST_IF_SLOW = 5;
    private static final double SLOW_SECONDS = 20;
    private static final double WANTED_SPREAD = 15;

    private final Runner runner;

    Rounds(Runner runner) {
        this.runner = runner;
    }

    /** Three rounds of all sides, and then those further rounds that are needed and can end by the deadline. */
    Scores measure(Trial trial, Instant deadline) throws IOException, InterruptedException {
        Scores scores = new Scores();
        for (int round = 1; round <= FEWEST; round++) {
            play(trial, trial.sides(), round, scores);
        }
        List<String> sides = trial.sidesWithTargets();
        int most = scores.secondsForARound(trial.sides()) > SLOW_SECONDS ? MOST_IF_SLOW : Samples.MOST;
        for (int round = FEWEST + 1; round <= most && isUncertain(trial, scores); round++) {
            Instant end = Instant.now().plusSeconds(Math.round(scores.secondsForARound(sides)));
            if (end.isAfter(deadline) && !runner.hasKept(trial, sides, round)) {
                break;
            }
            play(trial, sides, round, scores);
        }
        return scores;
    }

    private void play(Trial trial, List<String> sides, int round, Scores scores)
            throws IOException, InterruptedException {
        List<String> order = new ArrayList<>(sides);
        if (round % 2 == 0) {
            Collections.reverse(order);
        }
        for (String side : order) {
            scores.add(side, runner.fork(trial, side, round));
        }
    }

    private static boolean isUncertain(Trial trial, Scores scores) {
        return Comparison.withPeers(trial, scores).stream()
                .anyMatch(line -> line.hasTarget() && line.spread() >= WANTED_SPREAD);
    }
}
