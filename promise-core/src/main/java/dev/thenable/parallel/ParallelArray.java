package dev.thenable.parallel;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.promise.Promise;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedPredicate;
import io.vavr.control.Option;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Elements to filter, map and reduce on all cores, without holding up the caller. Results are those of a sequential
 * loop, in order.
 *
 * <pre>{@code
 * Promise<List<String>> names = ParallelArray.of(users)
 *         .filter(user -> user.id() > 100)
 *         .map(User::name)
 *         .sorted(Comparator.naturalOrder());
 * }</pre>
 *
 * <p>An instance is immutable and reusable, from any thread. {@link #filter filter} and {@link #map map} are lazy: each
 * method that returns a promise starts one pass through all of them.
 *
 * <p>Functions and comparators run on several workers of {@link Promise#compute(dev.thenable.compute.Problem)
 * Promise.compute} at once, and see any null elements. The first error that one throws rejects the promise, as that
 * very object. After that, or a cancel, no further part of the source is begun; the parts under way are not
 * interrupted. A null source, function or comparator throws {@link NullPointerException} at the call.
 *
 * @param <T> the type of an element
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class ParallelArray<T extends @Nullable Object> {
    /** Feeds a sink with what the stages so far make of one part of the source. */
    private interface Pass<T extends @Nullable Object> {
        void feed(int from, int to, Consumer<T> sink);
    }

    private final int sourceSize;
    private final Pass<T> pass;

    private ParallelArray(int sourceSize, Pass<T> pass) {
        this.sourceSize = sourceSize;
        this.pass = pass;
    }

    /** {@return a view of the array} It is not copied, so it must not change while a result is pending. */
    public static <T extends @Nullable Object> ParallelArray<T> of(T[] elements) {
        return of(Arrays.asList(required(elements, "elements")));
    }

    /**
     * {@return a view of the list} It must keep its size from now on, and must not change while a result is pending.
     * Only a list that is not {@link RandomAccess} is copied.
     */
    public static <T extends @Nullable Object> ParallelArray<T> of(List<T> elements) {
        List<T> source = required(elements, "elements") instanceof RandomAccess ? elements : new ArrayList<>(elements);
        return new ParallelArray<T>(source.size(), (from, to, sink) -> {
            for (int i = from; i < to; i++) {
                sink.accept(source.get(i));
            }
        });
    }

    /**
     * {@return a view of the elements that pass the test, in order} The test does not run until a result is asked for.
     */
    public ParallelArray<T> filter(CheckedPredicate<? super T> test) {
        Predicate<? super T> keep = required(test, "test").unchecked();
        return new ParallelArray<T>(
                sourceSize,
                (from, to, sink) -> pass.feed(from, to, element -> {
                    if (keep.test(element)) {
                        sink.accept(element);
                    }
                }));
    }

    /**
     * {@return a view of the function's result for each element, in order} The function does not run until a result is
     * asked for.
     */
    public <U extends @Nullable Object> ParallelArray<U> map(CheckedFunction1<? super T, ? extends U> fn) {
        Function<? super T, ? extends U> convert = required(fn, "fn").unchecked();
        return new ParallelArray<U>(
                sourceSize, (from, to, sink) -> pass.feed(from, to, element -> sink.accept(convert.apply(element))));
    }

    /** {@return a promise of the first of the greatest elements, or of none if there is no element} */
    public Promise<Option<T>> max(Comparator<? super T> order) {
        required(order, "order");
        return fold((a, b) -> order.compare(a, b) >= 0 ? a : b);
    }

    /** {@return a promise of the first of the least elements, or of none if there is no element} */
    public Promise<Option<T>> min(Comparator<? super T> order) {
        required(order, "order");
        return fold((a, b) -> order.compare(a, b) <= 0 ? a : b);
    }

    /**
     * Combines all the elements into one, in order.
     *
     * <pre>{@code
     * Promise<Integer> letters = ParallelArray.of(users).map(user -> user.name().length()).reduce(0, Integer::sum);
     * }</pre>
     *
     * @param first comes before the elements. It is used once, so it need not be an identity, and it may be null.
     * @param combine must be associative, but need not be commutative
     * @return a promise of the result, which is {@code first} if there is no element
     */
    public Promise<T> reduce(T first, BinaryOperator<T> combine) {
        return fold(required(combine, "combine"))
                .then(all -> Promise.<T>compute(() -> all.isEmpty() ? first : combine.apply(first, all.get())));
    }

    /** {@return a promise of the number of elements} Every filter and map runs to find it. */
    public Promise<Long> count() {
        return Promise.compute(
                0,
                sourceSize,
                (from, to) -> {
                    long[] count = {0};
                    pass.feed(from, to, element -> count[0]++);
                    return count[0];
                },
                Long::sum);
    }

    /** {@return a promise of the elements in order, as an unmodifiable list} */
    public Promise<List<T>> toList() {
        return collect(part -> {});
    }

    /**
     * {@return a promise of the elements as a sorted, unmodifiable list, in which equal ones keep their order} The
     * source is left as it is.
     */
    public Promise<List<T>> sorted(Comparator<? super T> order) {
        required(order, "order");
        // List.sort only merges a list that is two sorted runs. Arrays.parallelSort would use one thread on two
        // cores, could not be cancelled, and would throw a copy of the comparator's error (E1).
        return collect(part -> part.sort(order));
    }

    private Promise<List<T>> collect(Consumer<List<T>> arrange) {
        Promise<List<T>> all = Promise.compute(
                0,
                sourceSize,
                (from, to) -> {
                    List<T> part = new ArrayList<>();
                    pass.feed(from, to, part::add);
                    arrange.accept(part);
                    return part;
                },
                (left, right) -> {
                    left.addAll(right);
                    arrange.accept(left);
                    return left;
                });
        return all.map(Collections::unmodifiableList);
    }

    private Promise<Option<T>> fold(BinaryOperator<T> combine) {
        return Promise.compute(
                0,
                sourceSize,
                (from, to) -> {
                    Fold<T> fold = new Fold<>(combine);
                    pass.feed(from, to, fold);
                    return fold.result();
                },
                (left, right) -> left.isEmpty() || right.isEmpty()
                        ? left.orElse(right)
                        : Option.some(combine.apply(left.get(), right.get())));
    }

    private static final class Fold<T extends @Nullable Object> implements Consumer<T> {
        private final BinaryOperator<T> combine;
        private boolean any;

        @SuppressWarnings("NullAway.Init") // read only once there is any
        private T soFar;

        Fold(BinaryOperator<T> combine) {
            this.combine = combine;
        }

        @Override
        public void accept(T element) {
            soFar = any ? combine.apply(soFar, element) : element;
            any = true;
        }

        Option<T> result() {
            return any ? Option.some(soFar) : Option.none();
        }
    }
}
