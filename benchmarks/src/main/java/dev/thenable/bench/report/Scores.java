package dev.thenable.bench.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** What the sides of one trial have scored so far, round by round. Only the report's thread touches it. */
final class Scores {
    /**
     * @param bytes allocated for one operation, or NaN if not counted
     * @param seconds how long the fork took, from start to exit
     */
    record Score(double value, double bytes, double seconds) {}

    private final Map<String, List<Score>> bySide = new HashMap<>();

    void add(String side, Score score) {
        bySide.computeIfAbsent(side, first -> new ArrayList<>()).add(score);
    }

    Samples values(String side) {
        return samples(side, Score::value);
    }

    Samples bytes(String side) {
        return samples(side, Score::bytes);
    }

    double secondsForARound(List<String> sides) {
        return sides.stream()
                .mapToDouble(side -> samples(side, Score::seconds).values().get(0))
                .sum();
    }

    double secondsInAll() {
        return bySide.values().stream()
                .flatMap(List::stream)
                .mapToDouble(Score::seconds)
                .sum();
    }

    private Samples samples(String side, ToDoubleFunction<Score> figure) {
        return new Samples(bySide.getOrDefault(side, List.of()).stream()
                .map(figure::applyAsDouble)
                .toList());
    }
}
