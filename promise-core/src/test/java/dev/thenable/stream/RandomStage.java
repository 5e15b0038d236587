package dev.thenable.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;

/**
 * One source or operator of a random pipeline, with all that it gave. Its model is a plain list made from what its
 * inputs gave, so a pipeline is checked exactly even after a stage whose order depends on timing.
 */
final class RandomStage {
    /** The ending of a stream that did not fail. Any other ending is an error. */
    static final Object END = "the end";

    final RandomRun run;
    final String name;
    final List<RandomStage> inputs = new ArrayList<>();

    /** No two items of a run are equal. */
    final List<String> items = new ArrayList<>();

    final List<Long> times = new ArrayList<>();

    /** As the library made it. Reading this one leaves {@link #items} to the reader. */
    AsyncStream<String> stream;

    /** Checks the items, and gives the endings that may follow them: none if an item is still owed. */
    Callable<Set<Object>> model;

    BooleanSupplier released = () -> true;

    /** Whether its reader asks again as soon as it has an item. */
    boolean readEagerly;

    RandomStage(RandomRun run, String kind) {
        this.run = run;
        this.name = kind + "#" + run.nextId();
    }

    AsyncStream<String> recorded() {
        return stream.map(this::record);
    }

    String record(String item) {
        items.add(item);
        times.add(run.now());
        run.step();
        return item;
    }

    /** Makes the other stage an input of this one. */
    AsyncStream<String> read(RandomStage input) {
        inputs.add(input);
        return input.recorded();
    }

    boolean isAllReleased() {
        return released.getAsBoolean() && inputs.stream().allMatch(RandomStage::isAllReleased);
    }

    void assertGave(List<String> expected) {
        assertThat(items).as(name).isEqualTo(expected);
    }

    /** Returns whether that was all of them. */
    boolean assertGaveStartOf(List<String> expected) {
        assertGave(expected.subList(0, Math.min(items.size(), expected.size())));
        return items.size() == expected.size();
    }

    String describe(String indent) {
        StringBuilder text = new StringBuilder(indent + name + " gave " + items + " at " + times);
        text.append(released.getAsBoolean() ? "\n" : " NOT RELEASED ONCE\n");
        inputs.forEach(input -> text.append(input.describe(indent + "  ")));
        return text.toString();
    }
}
