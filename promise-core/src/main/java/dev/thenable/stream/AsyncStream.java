package dev.thenable.stream;

import dev.thenable.promise.Promise;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedFunction2;
import io.vavr.CheckedPredicate;
import io.vavr.control.Option;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Flow;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Items that arrive over time, for one consumer. The consumer pulls, so the source runs only as far as it was asked.
 *
 * <ul>
 *   <li>Nothing runs before the first read. The source, the operators and the action run on the loop that is current
 *       at the reading call. Any thread may call any method.
 *   <li>An operator takes its stream over: read the one that it returns. Closing either closes both.
 *   <li>The source is released once: at the end, on a failure, when a read is cancelled, by {@link #take} or by
 *       {@link #close}. The end or the failure is delivered after that release has finished.
 *   <li>A source's failure arrives after every item that it gave before, through every operator.
 *   <li>Items may be null, except through {@link Flow}.
 * </ul>
 *
 * @param <T> the item
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncStream<T extends @Nullable Object> implements AutoCloseable {
    private final Pipeline pipeline;
    private final Stage stage;

    /** How many stages there are up to the last {@link Link}, or the source. */
    private final int length;

    private AsyncStream(Pipeline pipeline, Stage stage, int length) {
        this.pipeline = pipeline;
        this.stage = stage;
        this.length = length;
    }

    AsyncStream(Stage source) {
        this(new Pipeline(source), source, 1);
    }

    // Sources

    /** The items of an iterable. Its iterator runs on the loop, so it must not block. */
    public static <T extends @Nullable Object> AsyncStream<T> from(Iterable<? extends T> items) {
        return new AsyncStream<T>(new IterableSource(Checks.required(items, "items"), null));
    }

    /**
     * {@return the items of a Java stream} Releasing the result closes it. It runs on the loop, so it must not block:
     * for a file's lines use {@code AsyncFiles.lines}.
     */
    public static <T extends @Nullable Object> AsyncStream<T> from(Stream<? extends T> items) {
        Checks.required(items, "items");
        Iterable<@Nullable Object> once = () -> Stage.<Iterator<@Nullable Object>>item(items.iterator());
        return new AsyncStream<T>(new IterableSource(once, items));
    }

    /**
     * The items of a publisher, requested one at a time. It is subscribed to at the first read. Releasing the stream
     * cancels the subscription, after making one if there was no read, so that the publisher frees what it holds.
     */
    public static <T> AsyncStream<T> from(Flow.Publisher<? extends T> publisher) {
        return from(publisher, 1);
    }

    /**
     * Like {@link #from(Flow.Publisher)}, and requests ahead, which is far faster for a publisher on another thread. An
     * error of the publisher arrives after the items that it sent before.
     *
     * @param prefetch the most items that are requested and not yet read. Closing the stream drops them.
     * @return the publisher's items
     * @throws IllegalArgumentException if {@code prefetch} is less than 1
     */
    public static <T> AsyncStream<T> from(Flow.Publisher<? extends T> publisher, int prefetch) {
        Checks.atLeast(1, prefetch, "prefetch");
        return new AsyncStream<T>(new PublisherSource<T>(Checks.required(publisher, "publisher"), prefetch));
    }

    /**
     * Takes several streams over, and gives their items as they come. Streams that have items ready take turns, and
     * each has at most one read under way.
     *
     * <pre>{@code
     * await(AsyncStream.merge(urgent.stream(), routine.stream()).forEachThen(job -> run(job)));
     * }</pre>
     *
     * <p>Each stream is released as it ends. The first failure fails the result and releases the rest, and so does
     * closing the result or any of them.
     *
     * @return a stream that ends when they all have
     * @throws IllegalStateException if one of them is being read or has been taken over. Those before it are closed.
     */
    public static <T extends @Nullable Object> AsyncStream<T> merge(
            Iterable<? extends AsyncStream<? extends T>> streams) {
        List<AsyncStream<?>> inputs = Checks.<AsyncStream<?>>listOf(streams, "streams");
        Merging merging = new Merging();
        AsyncStream<T> merged = new AsyncStream<T>(merging);
        try {
            inputs.forEach(input -> merging.add(input.handOverTo(merged.pipeline)));
        } catch (IllegalStateException notFree) {
            merged.close();
            throw notFree;
        }
        return merged;
    }

    /** Like {@link #merge(Iterable)}. */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    public static <T extends @Nullable Object> AsyncStream<T> merge(AsyncStream<? extends T>... streams) {
        return AsyncStream.<T>merge(Arrays.asList(Checks.required(streams, "streams")));
    }

    /**
     * {@return the values of the promises, in the order in which they settle} A rejection fails the stream in its place
     * in that order. The stream is a consumer of them all from this call on. Releasing it withdraws from those that
     * are pending, and drops the outcomes that were not read.
     */
    public static <T extends @Nullable Object> AsyncStream<T> asCompleted(
            Iterable<? extends Promise<? extends T>> promises) {
        return new AsyncStream<T>(new Completions(Checks.<Promise<?>>listOf(promises, "promises")));
    }

    /**
     * The items that an async body emits. The body starts at the first read and may await. Releasing the stream cancels
     * it, so its {@code finally} blocks run (A3).
     */
    public static <T extends @Nullable Object> AsyncStream<T> generate(CheckedConsumer<Emitter<T>> body) {
        return new AsyncStream<T>(new Generator<T>(Checks.required(body, "body")));
    }

    /**
     * How an adapter makes its own stream. Both functions are called on a loop.
     *
     * @param next gives the next item, or {@code Option.none()} at the end. It is never called while an earlier call is
     *     pending, nor after the end. Promises that are already fulfilled are consumed in a plain loop.
     * @param close called exactly once, even if nothing was read. A pending {@code next} is withdrawn from first, and
     *     the work that this stops has returned (C4). Its promise is never cancelled.
     */
    public static <T extends @Nullable Object> AsyncStream<T> pull(
            Callable<? extends Promise<Option<T>>> next, Callable<? extends Promise<?>> close) {
        return new AsyncStream<T>(new PullSource(Checks.required(next, "next"), Checks.required(close, "close")));
    }

    // Operators

    /** Turns each item into another. */
    public <U extends @Nullable Object> AsyncStream<U> map(CheckedFunction1<? super T, ? extends U> fn) {
        Checks.required(fn, "fn");
        return this.<U>append(upstream -> new ItemOperators.Mapping<T>(upstream, fn));
    }

    /** Keeps the items that pass the test. */
    public AsyncStream<T> filter(CheckedPredicate<? super T> test) {
        Checks.required(test, "test");
        return this.<T>append(upstream -> new ItemOperators.Filtering<T>(upstream, test));
    }

    /**
     * Turns each item into a stream, and gives the items of those streams in order. One is open at a time: it is read
     * to its end and released before the next item is read.
     *
     * <pre>{@code
     * AsyncStream<String> allLines = AsyncStream.from(files).flatMap(AsyncFiles::lines);
     * }</pre>
     *
     * @param fn gives a stream that nothing else is reading, which the result takes over
     * @return a stream that fails if this one or an inner one does, after the items before that
     */
    public <U extends @Nullable Object> AsyncStream<U> flatMap(
            CheckedFunction1<? super T, ? extends AsyncStream<? extends U>> fn) {
        Checks.required(fn, "fn");
        return this.<U>append(upstream -> new FlatMapping<T>(upstream, fn));
    }

    /** The first {@code count} items. The source is released as soon as it has given the last of them. */
    public AsyncStream<T> take(long count) {
        Checks.atLeast(0, count, "count");
        return this.<T>append(upstream -> new ItemOperators.Taking(upstream, count));
    }

    /**
     * {@return the items before the first that fails the test} That one is read and dropped, and the source is then
     * released.
     */
    public AsyncStream<T> takeWhile(CheckedPredicate<? super T> test) {
        Checks.required(test, "test");
        return this.<T>append(upstream -> new ItemOperators.TakingWhile<T>(upstream, test));
    }

    /**
     * {@return all but the first {@code count} items}
     *
     * @throws IllegalArgumentException if {@code count} is negative
     */
    public AsyncStream<T> drop(long count) {
        Checks.atLeast(0, count, "count");
        return this.<T>append(upstream -> new ItemOperators.Dropping(upstream, count));
    }

    /**
     * Unmodifiable lists of {@code size} items. The last may be shorter, and comes before the end or the source's
     * failure. Closing the stream drops it.
     */
    public AsyncStream<List<T>> batch(int size) {
        Checks.atLeast(1, size, "size");
        return append(upstream -> new Batching(upstream, size, null));
    }

    /**
     * Like {@link #batch(int)}, and gives a shorter list rather than keep an item waiting. No list is empty.
     *
     * <pre>{@code
     * await(events.batch(500, ofMillis(200)).forEachThen(rows -> insert(rows)));
     * }</pre>
     *
     * @param maxWait counts from when a list's first item is read, by the loop's clock. With zero, a list has the items
     *     that are ready.
     * @return the items, in lists of up to {@code size}
     * @throws IllegalArgumentException if {@code size} is less than 1
     */
    public AsyncStream<List<T>> batch(int size, Duration maxWait) {
        Checks.atLeast(1, size, "size");
        Checks.required(maxWait, "maxWait");
        return append(upstream -> new Batching(upstream, size, maxWait));
    }

    /**
     * Gives an item once no other has followed it for a time, and drops those that were followed sooner. The last item
     * is given at once when the source ends or fails.
     *
     * @param quiet by the loop's clock. The source is read only while the result is, so it counts from when an item is
     *     read.
     * @return the last item of each burst
     */
    public AsyncStream<T> debounce(Duration quiet) {
        Checks.required(quiet, "quiet");
        return this.<T>append(upstream -> new Debouncing(upstream, quiet));
    }

    /**
     * Starts work for each item, and gives the values in input order. At most {@code limit} items are started and not
     * yet read. The first failure of the work fails the stream at once, and withdraws from the rest. A failure of the
     * source comes after the values of the work that was started.
     */
    public <U extends @Nullable Object> AsyncStream<U> mapConcurrent(
            int limit, CheckedFunction1<? super T, ? extends Promise<? extends U>> start) {
        return this.<U>mapAtMost(limit, true, start);
    }

    /**
     * Like {@link #mapConcurrent}, and gives each value as it arrives, so that slow work holds up no other.
     *
     * @param limit the most items that are started and not yet read
     * @return the values, in the order in which their promises are fulfilled
     * @throws IllegalArgumentException if {@code limit} is less than 1
     */
    public <U extends @Nullable Object> AsyncStream<U> mapUnordered(
            int limit, CheckedFunction1<? super T, ? extends Promise<? extends U>> start) {
        return this.<U>mapAtMost(limit, false, start);
    }

    private <U extends @Nullable Object> AsyncStream<U> mapAtMost(
            int limit, boolean ordered, CheckedFunction1<? super T, ? extends Promise<?>> start) {
        Checks.atLeast(1, limit, "limit");
        Checks.required(start, "start");
        return this.<U>append(upstream -> new ConcurrentMapping<T>(upstream, limit, ordered, start));
    }

    private <U extends @Nullable Object> AsyncStream<U> append(UnaryOperator<Stage> makeOperator) {
        boolean needsLink = length >= Link.SPACING;
        Stage operator = makeOperator.apply(needsLink ? new Link(stage, length) : stage);
        pipeline.append(stage, operator);
        return new AsyncStream<U>(pipeline, operator, needsLink ? 1 : length + 1);
    }

    /** For an operator over several streams, which reads and releases this one through the stage returned. */
    Stage handOverTo(Pipeline taker) {
        return pipeline.handOver(stage, new Link(stage, length + 1), taker);
    }

    // Reading

    /**
     * The next item, or {@code Option.none()} at the end and ever after. A failed stream keeps giving its error. While
     * one read is pending, another is rejected with {@link IllegalStateException} and changes nothing.
     *
     * <p>Cancelling the promise, as a timeout on it does, closes the stream, and later reads reject. To wait for a
     * limited time and read on, keep {@code next().shield()} and put the timeout on that.
     */
    public Promise<Option<T>> next() {
        return Read.<T>one(pipeline, stage);
    }

    /**
     * Runs the action for each item. A throw from it fails the stream. It waits for nothing that the action starts;
     * {@link #forEachThen} does.
     */
    public Promise<@Nullable Void> forEach(CheckedConsumer<? super T> action) {
        return Read.<T>all(pipeline, stage, Checks.required(action, "action"));
    }

    /**
     * Starts work for each item, and waits for it before it reads the next.
     *
     * @return a promise of the end. The first error, of the stream or of the work, rejects it as it is. Cancelling it
     *     withdraws from the work under way and closes the stream.
     */
    public Promise<@Nullable Void> forEachThen(CheckedFunction1<? super T, ? extends Promise<?>> action) {
        Checks.required(action, "action");
        AsyncStream<@Nullable Object> results;
        try {
            results = this.<@Nullable Object>append(upstream -> new ConcurrentMapping<T>(upstream, 1, true, action));
        } catch (IllegalStateException notFree) {
            return Promise.<@Nullable Void>reject(notFree);
        }
        return results.forEach(result -> {});
    }

    /**
     * Combines all the items into one value, in order.
     *
     * <pre>{@code
     * long bytes = await(lines.fold(0L, (sum, line) -> sum + line.length()));
     * }</pre>
     *
     * @param first the value before any item, and so the result for an empty stream
     * @param next gives the value after one more item. A throw from it fails the stream.
     * @return a promise of the last value. Cancelling it closes the stream.
     */
    public <R extends @Nullable Object> Promise<R> fold(
            R first, CheckedFunction2<? super R, ? super T, ? extends R> next) {
        Checks.required(next, "next");
        var sum = new Object() {
            R value = first;
        };
        return forEach(item -> sum.value = next.apply(sum.value, item)).map(ended -> sum.value);
    }

    /** All the items, as an unmodifiable list. */
    public Promise<List<T>> toList() {
        List<T> items = new ArrayList<>();
        return forEach(items::add).map(ended -> Collections.unmodifiableList(items));
    }

    /**
     * JavaScript's {@code for await}, for a body or a thread outside any loop. Errors are thrown as by
     * {@link Promise#join}. Java tells nobody of a {@code break}, so put the stream in try-with-resources.
     */
    public Iterable<T> awaitEach() {
        return new AwaitingIterator<T>(this).asIterable();
    }

    /**
     * Hands this stream to one subscriber, who is signalled on the current loop; a second gets an error. It reads only
     * what was requested, so the end too is found only on demand. A null item fails it.
     */
    public Flow.Publisher<T> toPublisher() {
        AsyncStream<T> onDemand = this.<T>append(Demand::new);
        return new StreamPublisher<T>(onDemand, (Demand) onDemand.stage);
    }

    /**
     * Ends the stream here and starts to release the source. Called on the stream's loop, it runs cleanup that waits for
     * nothing, such as a generator's plain {@code finally}, before it returns, so try-with-resources keeps its order.
     * For other cleanup, await {@link #closeAsync}.
     *
     * <p>A pending read, and every later one, sees the end once the release has finished. An error of the release that
     * no read can carry goes to the loop's error handler.
     */
    @Override
    public void close() {
        pipeline.close();
    }

    /**
     * Closes the stream as {@link #close} does.
     *
     * @return a promise that settles when the source has been released, and rejects with the error of that release. It
     *     is fulfilled if the release had finished before. Cancelling it does not stop the release. What a generator's
     *     {@code finally} throws goes to the loop's error handler instead, as for any cancelled body.
     */
    public Promise<@Nullable Void> closeAsync() {
        return pipeline.closeAsync();
    }
}
