package dev.thenable.compiler.rewrite;

import java.util.List;
import java.util.SplittableRandom;

/** The choices behind one random program, and the allowance that keeps it small. */
final class Dice {
    private final SplittableRandom random;
    private int allowance;
    private int names;

    Dice(long seed) {
        random = new SplittableRandom(seed);
        allowance = 3 + random.nextInt(12);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int odds) {
        return below(odds) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    /** Whether there is room for another construct with parts of its own. */
    boolean mayGrow() {
        return allowance-- > 0;
    }

    void stopGrowing() {
        allowance = 0;
    }

    String newName() {
        return "v" + names++;
    }
}
