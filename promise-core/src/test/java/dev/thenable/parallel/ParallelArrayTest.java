package dev.thenable.parallel;

import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import io.vavr.control.Option;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ParallelArrayTest {
    /** Has many ties, so that it shows which of two equal elements was taken. */
    private static final Comparator<String> BY_LENGTH = Comparator.comparingInt(String::length);

    @Property(seed = "4", tries = 150)
    void p2_everyResultIsThatOfASequentialStream(@ForAll long seed, @ForAll @IntRange(max = 5001) int size) {
        Integer[] numbers =
                new SplittableRandom(seed).ints(size, 0, 2000).boxed().toArray(Integer[]::new);
        List<String> expected = Arrays.stream(numbers)
                .filter(n -> n % 3 > 0)
                .map(String::valueOf)
                .toList();

        ParallelArray<String> words =
                ParallelArray.of(numbers).filter(n -> n % 3 > 0).map(String::valueOf);

        assertThat(words.toList().join()).isEqualTo(expected);
        assertThat(words.count().join()).isEqualTo(expected.size());
        assertThat(words.reduce(">", String::concat).join()).isEqualTo(">" + String.join("", expected));
        assertThat(words.max(BY_LENGTH).join().toJavaOptional())
                .isEqualTo(expected.stream().max(BY_LENGTH));
        assertThat(words.min(BY_LENGTH).join().toJavaOptional())
                .isEqualTo(expected.stream().min(BY_LENGTH));
        assertThat(words.sorted(BY_LENGTH).join())
                .isEqualTo(expected.stream().sorted(BY_LENGTH).toList());
    }

    @Example
    void anEmptyArrayHasNoMaxOrMin() {
        assertThat(ParallelArray.of(new String[0]).max(BY_LENGTH).join()).isEmpty();
        assertThat(ParallelArray.of(new String[0]).min(BY_LENGTH).join()).isEmpty();
    }

    @Example
    void stagesAreLazyAndRunAsOnePass() {
        ThreadLocal<Integer> justFiltered = new ThreadLocal<>();
        var calls = new AtomicInteger();
        ParallelArray<Boolean> fused = ParallelArray.of(
                        IntStream.range(0, 9000).boxed().toList())
                .filter(n -> {
                    justFiltered.set(n);
                    return calls.incrementAndGet() > 0;
                })
                .map(n -> n.equals(justFiltered.get()));
        assertThat(calls).hasValue(0);

        assertThat(fused.toList().join()).containsOnly(true);
        assertThat(calls).hasValue(9000);
    }

    @Example
    @SuppressWarnings("JdkObsolete")
    void nullsAndLinkedListsAreFine() {
        ParallelArray<String> words = ParallelArray.of(new LinkedList<>(Arrays.asList("a", null, "b")));

        assertThat(words.toList().join()).containsExactly("a", null, "b");
        assertThat(words.min(Comparator.nullsFirst(BY_LENGTH)).join()).isEqualTo(Option.some(null));
    }

    @Example
    void e1_aThrowFromAFunctionOrAComparatorArrivesAsTheSameObject() {
        var checked = new IOException();
        var unchecked = new IllegalStateException();
        ParallelArray<Integer> numbers = ParallelArray.of(Collections.nCopies(20_000, 1));

        Promise<Long> mapped = numbers.map(n -> {
                    throw checked;
                })
                .count();
        Promise<List<Integer>> sorted = numbers.sorted(Comparator.<Integer, Integer>comparing(n -> {
            throw unchecked;
        }));

        assertThatThrownBy(() -> await(mapped)).isSameAs(checked);
        assertThatThrownBy(() -> await(sorted)).isSameAs(unchecked);
    }
}
