package dev.thenable.bench.report;

import java.util.List;
import java.util.stream.IntStream;

/** One figure from each round, in order. */
record Samples(List<Double> values) {
    /** Student's t for a two-sided 90% interval, from one degree of freedom up. */
    private static final double[] T = {6.314, 2.920, 2.353, 2.132, 2.015, 1.943, 1.895, 1.860};

    static final int MOST = T.length + 1;

    /** The ratio in each round that both have. */
    Samples over(Samples other) {
        return new Samples(IntStream.range(0, Math.min(values.size(), other.values.size()))
                .mapToObj(round -> values.get(round) / other.values.get(round))
                .toList());
    }

    double geometricMean() {
        return Math.exp(values.stream().mapToDouble(Math::log).average().orElse(Double.NaN));
    }

    /** The half-width of the mean's 90% confidence interval, found on logarithms, in percent. Needs two rounds. */
    double spread() {
        int rounds = values.size();
        double mean = geometricMean();
        double squares = values.stream()
                .mapToDouble(value -> Math.pow(Math.log(value / mean), 2))
                .sum();
        return 100 * Math.expm1(T[rounds - 2] * Math.sqrt(squares / (rounds - 1) / rounds));
    }
}
