package dev.thenable.stream;

import dev.thenable.promise.Promise;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedPredicate;
import io.vavr.control.Option;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Flow;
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
 *   <li>Items may be null, except through {@link Flow}.
 * </ul>
 *
 * @param <T> the item
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncStream<T extends @Nullable Object> implements AutoCloseable {
    private final Pipeline pipeline;
    private final Stage stage;

    private AsyncStream(Pipeline pipeline, Stage stage) {
        this.pipeline = pipeline;
        this.stage = stage;
    }

    private AsyncStream(Stage source) {
        this(new Pipeline(source), source);
    }

    // Sources

    /** The items of an iterable. Its iterator runs on the loop, so it must not block. */
    public static <T extends @Nullable Object> AsyncStream<T> from(Iterable<? extends T> items) {
        return new AsyncStream<T>(new IterableSource(Checks.required(items, "items")));
    }

    /**
     * The items of a publisher, requested one at a time. It is subscribed to at the first read. Releasing the stream
     * cancels the subscription, after making one if there was no read, so that the publisher frees what it holds.
     */
    public static <T> AsyncStream<T> from(Flow.Publisher<? extends T> publisher) {
        return new AsyncStream<T>(new PublisherSource<T>(Checks.required(publisher, "publisher")));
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
        return this.<U>append(new Operators.Mapping<T>(stage, Checks.required(fn, "fn")));
    }

    /** Keeps the items that pass the test. */
    public AsyncStream<T> filter(CheckedPredicate<? super T> test) {
        return this.<T>append(new Operators.Filtering<T>(stage, Checks.required(test, "test")));
    }

    /** The first {@code count} items. The source is released as soon as it has given the last of them. */
    public AsyncStream<T> take(long count) {
        Checks.atLeast(0, count, "count");
        return this.<T>append(new Operators.Taking(stage, count));
    }

    /** Unmodifiable lists of {@code size} items. The last may be shorter; a failure or a close drops it. */
    public AsyncStream<List<T>> batch(int size) {
        Checks.atLeast(1, size, "size");
        return append(new Operators.Batching(stage, size));
    }

    /**
     * Starts work for each item, and gives the values in input order. At most {@code limit} items are started and not
     * yet read. The first failure fails the stream at once, and withdraws from the rest (C7).
     */
    public <U extends @Nullable Object> AsyncStream<U> mapConcurrent(
            int limit, CheckedFunction1<? super T, ? extends Promise<? extends U>> start) {
        Checks.atLeast(1, limit, "limit");
        return this.<U>append(new ConcurrentMapping<T>(stage, limit, Checks.required(start, "start")));
    }

    private <U extends @Nullable Object> AsyncStream<U> append(Stage operator) {
        pipeline.append(stage, operator);
        return new AsyncStream<U>(pipeline, operator);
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

    /** Runs the action for each item. A throw from it fails the stream. It waits for nothing that the action starts. */
    public Promise<@Nullable Void> forEach(CheckedConsumer<? super T> action) {
        return Read.<T>all(pipeline, stage, Checks.required(action, "action"));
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
        Demand demand = new Demand(stage);
        return new StreamPublisher<T>(this.<T>append(demand), demand);
    }

    /**
     * Ends the stream here and starts to release the source, without waiting. A pending read, and every later one, sees
     * the end once the release has finished. An error of the release that no read can carry is reported (E4).
     */
    @Override
    public void close() {
        pipeline.close();
    }
}
