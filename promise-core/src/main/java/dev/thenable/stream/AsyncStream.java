package dev.thenable.stream;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.internal.support.Arguments;
import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.flow.Demand;
import dev.thenable.stream.internal.flow.PublisherSource;
import dev.thenable.stream.internal.flow.StreamPublisher;
import dev.thenable.stream.internal.operator.Batching;
import dev.thenable.stream.internal.operator.ConcurrentMapping;
import dev.thenable.stream.internal.operator.Debouncing;
import dev.thenable.stream.internal.operator.Filtering;
import dev.thenable.stream.internal.operator.FlatMapping;
import dev.thenable.stream.internal.operator.Mapping;
import dev.thenable.stream.internal.operator.Merging;
import dev.thenable.stream.internal.operator.Taking;
import dev.thenable.stream.internal.pipeline.Authored;
import dev.thenable.stream.internal.pipeline.AwaitingIterator;
import dev.thenable.stream.internal.pipeline.Pipeline;
import dev.thenable.stream.internal.pipeline.Read;
import dev.thenable.stream.internal.pipeline.Stage;
import dev.thenable.stream.internal.source.Completions;
import dev.thenable.stream.internal.source.Generator;
import dev.thenable.stream.internal.source.IterableSource;
import dev.thenable.stream.internal.source.PullSource;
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
 * Make a stream with {@link #from(Iterable) from} or {@link #generate generate}, add operators, and read it with
 * {@link #forEach forEach}, {@link #toList toList} or {@link #awaitEach awaitEach}.
 *
 * <pre>{@code
 * await(AsyncStream.from(urls)
 *         .filter(url -> url.startsWith("https:"))
 *         .mapConcurrent(8, url -> download(url))
 *         .forEach(System.out::println));
 * }</pre>
 *
 * <p><b>Threads.</b> Any thread may call any method. Nothing runs before the first read. The source, the operators'
 * functions and the action run on the event loop that is current at the reading call, which on a thread outside any
 * loop is the shared one. So they must not block, and only the body of a generator may await. Each sees the
 * {@code AsyncLocal} values of the place where it was written, and not those of the reader.
 *
 * <p><b>One consumer.</b> An operator <em>takes its stream over</em>: read the one that it returns. Closing either
 * closes both. On a stream that is being read or has been taken over, an operator throws {@link IllegalStateException},
 * and a read is rejected with it and changes nothing.
 *
 * <p><b>Failure.</b> A source's failure arrives after every item that it gave before, through every operator. A throw
 * from an operator's function or from the action fails the stream at once. The pending read and all later ones reject
 * with that very error.
 *
 * <p><b>Release.</b> The source is <em>released</em>, which closes its file or cancels its generator, exactly once: at
 * the end, on a failure, when a read is cancelled, by {@link #take take} or by {@link #close close}. The end or the
 * failure is delivered after that release has finished. An error of the release rejects the read, or is added to an
 * earlier error as suppressed. A failure that had happened by then and that no read will get, such as that of a second
 * input of {@link #merge(Iterable) merge}, goes to the loop's error handler, once, unless a read got that very error.
 * An {@link java.nio.channels.AsynchronousCloseException} does not, since it only says that the program closed a channel.
 * An unread item that was {@linkplain dev.thenable.promise.Resolver#handOver handed over} to {@link #pull pull},
 * {@link #asCompleted asCompleted}, {@link #mapConcurrent mapConcurrent} or {@link #mapUnordered mapUnordered}, such as a
 * socket, is given back.
 *
 * <p><b>Cancelling</b> the promise of a read, as a timeout on it does, closes the stream and drops what it had read
 * ahead. Later reads reject with {@code IllegalStateException}.
 *
 * <p>Items may be null, except through {@link Flow}. A null argument throws {@link NullPointerException}, unless it is
 * the first value of {@link #fold fold}. A negative duration counts as zero.
 *
 * @param <T> the type of the items
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncStream<T extends @Nullable Object> implements AutoCloseable {
    final Pipeline pipeline;
    /** Which of the pipeline's streams this is. Only the latest may read it. */
    private final int holder;

    private AsyncStream(Pipeline pipeline, int holder) {
        this.pipeline = pipeline;
        this.holder = holder;
    }

    AsyncStream(Stage source) {
        this(new Pipeline(source), 0);
    }

    // Sources

    /**
     * {@return a stream of the items of an iterable} Its iterator is made at the first read and runs on the loop, so it
     * must not block. A throw from it fails the stream.
     *
     * @param items the source, which is not copied
     */
    public static <T extends @Nullable Object> AsyncStream<T> from(Iterable<? extends T> items) {
        return new AsyncStream<T>(new IterableSource(required(items, "items"), null));
    }

    /**
     * {@return a stream of the items of a Java stream} That runs on the loop, so it must not block: for a file's lines
     * use {@code AsyncFiles.lines}.
     *
     * @param items the source, which is closed at the release
     */
    public static <T extends @Nullable Object> AsyncStream<T> from(Stream<? extends T> items) {
        required(items, "items");
        Iterable<@Nullable Object> once = () -> Stage.<Iterator<@Nullable Object>>cast(items.iterator());
        return new AsyncStream<T>(new IterableSource(once, items));
    }

    /** {@return a stream of a publisher's items, requested one at a time} See {@link #from(Flow.Publisher, int)}. */
    public static <T> AsyncStream<T> from(Flow.Publisher<? extends T> publisher) {
        return from(publisher, 1);
    }

    /**
     * {@return a stream of a publisher's items} It subscribes within the call that first reads. An error of the publisher fails the
     * stream, after the items that it sent before. Releasing the stream cancels the subscription, after making one if
     * there was no read, so that the publisher frees what it holds.
     *
     * <pre>{@code
     * await(AsyncStream.from(publisher, 256).forEach(System.out::println));
     * }</pre>
     *
     * @param publisher the source, which may signal on any thread
     * @param prefetch the most items that are requested and not yet read. More than 1 is far faster for a publisher on
     *     another thread. Closing the stream drops them.
     * @throws IllegalArgumentException if {@code prefetch} is less than 1
     */
    public static <T> AsyncStream<T> from(Flow.Publisher<? extends T> publisher, int prefetch) {
        Arguments.positive(prefetch, "prefetch");
        return new AsyncStream<T>(new PublisherSource<T>(required(publisher, "publisher"), prefetch));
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
        List<AsyncStream<?>> inputs = Arguments.<AsyncStream<?>>listOf(streams, "streams");
        Merging merging = new Merging();
        AsyncStream<T> merged = new AsyncStream<T>(merging);
        try {
            synchronized (merged.pipeline) { // closing an input releases the result, which must have them all by then
                inputs.forEach(input -> merging.add(input.handOverTo(merged.pipeline)));
            }
        } catch (IllegalStateException notFree) {
            merged.close();
            throw notFree;
        }
        return merged;
    }

    /** {@return a stream of the items of all these streams, as they come} See {@link #merge(Iterable)}. */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    public static <T extends @Nullable Object> AsyncStream<T> merge(AsyncStream<? extends T>... streams) {
        return AsyncStream.<T>merge(Arrays.asList(required(streams, "streams")));
    }

    /**
     * {@return the values of the promises, in the order in which they settle} A rejection fails the stream in its place
     * in that order. The stream is a consumer of them all from this call on. Releasing it withdraws from those that
     * are pending, and drops the values that were not read. A rejection that was not read is unhandled, unless its
     * promise has another consumer.
     *
     * <pre>{@code
     * await(AsyncStream.asCompleted(List.of(download("a"), download("b"))).forEach(System.out::println));
     * }</pre>
     *
     * @param promises work that has started already. With none, the stream is empty.
     * @throws NullPointerException if one of them is null
     */
    public static <T extends @Nullable Object> AsyncStream<T> asCompleted(
            Iterable<? extends Promise<? extends T>> promises) {
        return new AsyncStream<T>(new Completions(Arguments.<Promise<?>>listOf(promises, "promises")));
    }

    /**
     * {@return a stream of the items that an async body emits} It is JavaScript's async generator.
     *
     * <pre>{@code
     * AsyncStream<Integer> ticks = AsyncStream.generate(out -> {
     *     for (int n = 1; n <= 10; n++) {
     *         await(Promise.sleep(ofSeconds(1)));
     *         out.emit(n);
     *     }
     * });
     * }</pre>
     *
     * <p>The stream ends when the body returns, and fails with what it throws. Releasing the stream cancels the body:
     * its current {@code emit} or {@code await} throws {@link java.util.concurrent.CancellationException}, so its
     * {@code finally} blocks run, and they may await. Unless it is threadless, a body that has started holds a thread
     * until then, so close a stream that you don't read to its end.
     *
     * @param body starts at the first read, on that read's loop, and may await
     */
    public static <T extends @Nullable Object> AsyncStream<T> generate(CheckedConsumer<Emitter<T>> body) {
        return new AsyncStream<T>(new Emitting<T>(required(body, "body")));
    }

    /**
     * {@return a stream of anything that can be asked for one item at a time} It needs no thread. Both functions are
     * called on a loop, so they must not block. If either throws, or its promise rejects, the stream fails with that
     * error; if either returns null, with {@link IllegalStateException}.
     *
     * <pre>{@code
     * BufferedReader text = new BufferedReader(new StringReader("a\nb"));
     * AsyncStream<String> rows = AsyncStream.pull(
     *         () -> Promise.blocking(() -> Option.of(text.readLine())),
     *         () -> Promise.blocking(text::close));
     * }</pre>
     *
     * @param next gives the next item, or {@code Option.none()} at the end. It is never called while an earlier call is
     *     pending, nor after the end. For speed, fetch many items at a time, and give them as promises that are already
     *     fulfilled.
     * @param close releases the source, and is called exactly once, even if nothing was read. A pending {@code next} is
     *     withdrawn from first, and the work that this stops has returned. Its promise is never cancelled.
     */
    public static <T extends @Nullable Object> AsyncStream<T> pull(
            Callable<? extends Promise<Option<T>>> next, Callable<? extends Promise<?>> close) {
        return new AsyncStream<T>(new PullSource(required(next, "next"), required(close, "close")));
    }

    // Operators

    /**
     * {@return a stream of what a function makes of each item} For a function that returns a promise, use
     * {@link #mapConcurrent mapConcurrent}.
     *
     * <pre>{@code
     * AsyncStream<Integer> lengths = lines.map(String::length);
     * }</pre>
     *
     * @param fn called once for each item, in order, as it is read
     */
    public <U extends @Nullable Object> AsyncStream<U> map(CheckedFunction1<? super T, ? extends U> fn) {
        var bound = Authored.function(required(fn, "fn"));
        return this.<U>append(upstream -> new Mapping<T>(upstream, bound));
    }

    /**
     * {@return a stream of the items that pass a test}
     *
     * @param test returns true to keep the item
     */
    public AsyncStream<T> filter(CheckedPredicate<? super T> test) {
        var bound = Authored.predicate(required(test, "test"));
        return this.<T>append(upstream -> new Filtering<T>(upstream, bound));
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
        var bound = Authored.function(required(fn, "fn"));
        return this.<U>append(upstream -> new FlatMapping<T>(upstream, (item, taker) -> {
            AsyncStream<?> inner = bound.apply(item);
            if (inner == null) {
                throw new IllegalStateException("The function of flatMap returned null."
                        + " Return a stream, such as AsyncStream.from(List.of()) for no items.");
            }
            return inner.handOverTo(taker);
        }));
    }

    /**
     * {@return a stream of the first {@code count} items, or of all if there are fewer} The source is released as soon
     * as it has given the last of them.
     *
     * @throws IllegalArgumentException if {@code count} is negative
     */
    public AsyncStream<T> take(long count) {
        Arguments.notNegative(count, "count");
        return this.<T>append(upstream -> new Taking<T>(upstream, count, item -> true));
    }

    /**
     * {@return the items before the first that fails the test} That one is read and dropped, and the source is then
     * released.
     */
    public AsyncStream<T> takeWhile(CheckedPredicate<? super T> test) {
        var bound = Authored.predicate(required(test, "test"));
        return this.<T>append(upstream -> new Taking<T>(upstream, Long.MAX_VALUE, bound));
    }

    /**
     * {@return all but the first {@code count} items}
     *
     * @throws IllegalArgumentException if {@code count} is negative
     */
    public AsyncStream<T> drop(long count) {
        Arguments.notNegative(count, "count");
        long[] seen = {0};
        return this.<T>append(upstream -> new Filtering<T>(upstream, item -> seen[0]++ >= count));
    }

    /**
     * {@return a stream of the items in unmodifiable lists of {@code size}} The last may be shorter, and comes before
     * the end or the source's failure. No list is empty. Closing the stream drops the list that is being filled.
     *
     * @throws IllegalArgumentException if {@code size} is less than 1
     */
    public AsyncStream<List<T>> batch(int size) {
        Arguments.positive(size, "size");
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
        Arguments.positive(size, "size");
        required(maxWait, "maxWait");
        return append(upstream -> new Batching(upstream, size, maxWait));
    }

    /**
     * Gives an item once no other has followed it for a time, and drops those that were followed sooner. The last item
     * is given at once when the source ends or fails.
     *
     * <pre>{@code
     * await(keystrokes.debounce(ofMillis(300)).forEachThen(query -> search(query)));
     * }</pre>
     *
     * @param quiet by the loop's clock. The source is read only while the result is, so it counts from when an item is
     *     read.
     * @return the last item of each burst
     */
    public AsyncStream<T> debounce(Duration quiet) {
        required(quiet, "quiet");
        return this.<T>append(upstream -> new Debouncing(upstream, quiet));
    }

    /**
     * Starts work for several items at a time, and gives the values in the order of the items. So slow work holds back
     * the values behind it, which {@link #mapUnordered mapUnordered} avoids.
     *
     * <pre>{@code
     * AsyncStream<String> pages = AsyncStream.from(urls).mapConcurrent(8, url -> download(url));
     * }</pre>
     *
     * <p>The first failure of the work fails the stream at once. That, or closing the stream, withdraws from the rest
     * of the work, which cancels what has no other consumer. A failure of the source comes after the values of the work
     * that was started.
     *
     * <p>Work that a timeout inside {@code start} has stopped counts against the limit until it has ended. The item's
     * own value is not delayed.
     *
     * @param limit the most items that are started and not yet read
     * @param start starts the work for one item. If it returns null, the stream fails with
     *     {@link IllegalStateException}.
     * @return a stream of the promises' values
     * @throws IllegalArgumentException if {@code limit} is less than 1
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
        Arguments.positive(limit, "limit");
        var bound = ConcurrentMapping.<T>starting(required(start, "start"));
        return this.<U>append(upstream -> new ConcurrentMapping<T>(upstream, limit, ordered, bound));
    }

    private <U extends @Nullable Object> AsyncStream<U> append(UnaryOperator<Stage> operator) {
        return new AsyncStream<U>(pipeline, pipeline.append(holder, operator));
    }

    /** For an operator over several streams, which reads and releases this one through the stage returned. */
    private Stage handOverTo(Pipeline taker) {
        return pipeline.handOver(holder, taker);
    }

    // Reading

    /**
     * Reads one item. Close the stream if you stop before its end.
     *
     * <p>An item that nobody receives, as when it loses a {@link Promise#select select} or its body is cancelled, goes
     * back to the stream for the next read. If the stream is closed, it goes back to its {@link AsyncQueue}, unless an
     * operator such as {@link #map map} has used it.
     *
     * <p>Cancelling the promise while it is pending, as a timeout on it does, closes the stream. To wait for a limited time and read on,
     * shield the read and keep it:
     *
     * <pre>{@code
     * Promise<Option<String>> next = lines.next().shield();
     * try {
     *     await(next.timeout(ofSeconds(1)));
     * } catch (TimeoutException quiet) {
     *     System.out.println("Still waiting");
     * }
     * Option<String> line = await(next);
     * }</pre>
     *
     * @return a promise of the item, or of {@code Option.none()} at the end and ever after. It rejects with the
     *     stream's error, and with {@link IllegalStateException} while another read is pending.
     */
    public Promise<Option<T>> next() {
        return Read.<T>one(pipeline, holder);
    }

    /**
     * Reads the stream to its end, and runs an action for each item. It waits for nothing that the action starts;
     * {@link #forEachThen forEachThen} does.
     *
     * <pre>{@code
     * await(lines.forEach(System.out::println));
     * }</pre>
     *
     * @param action runs on the current loop, never inside this call
     * @return a promise that is fulfilled once the stream has ended and its source is released. It rejects with the
     *     first error of the stream or of the action, and is cancelled if the stream is closed first. Cancelling it closes the stream, and cleanup that is chained on
     *     it waits for the release.
     */
    public Promise<@Nullable Void> forEach(CheckedConsumer<? super T> action) {
        required(action, "action");
        return this.<@Nullable Void>fold(null, (nothing, item) -> {
            action.accept(item);
            return null;
        });
    }

    /**
     * Starts work for each item, and waits for it before it reads the next. That includes any part of the work that a
     * timeout has stopped, and that is still running.
     *
     * <pre>{@code
     * await(AsyncStream.from(urls).forEachThen(url -> download(url)));
     * }</pre>
     *
     * @param action starts the work for one item, on the current loop. If it returns null, the stream fails with
     *     {@link IllegalStateException}.
     * @return a promise of the end. The first error, of the stream or of the work, rejects it as it is. Cancelling it
     *     withdraws from the work under way and closes the stream.
     */
    public Promise<@Nullable Void> forEachThen(CheckedFunction1<? super T, ? extends Promise<?>> action) {
        required(action, "action");
        AsyncStream<@Nullable Object> results;
        try {
            results = this.<@Nullable Object>mapAtMost(1, true, action);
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
        return Read.<T, R>all(pipeline, holder, first, required(next, "next"));
    }

    /**
     * Reads the stream to its end, and keeps every item in memory.
     *
     * @return a promise of the items in order, as an unmodifiable list. It rejects, and is cancelled, as that of
     *     {@link #forEach forEach} is.
     */
    public Promise<List<T>> toList() {
        List<T> items = new ArrayList<>();
        return forEach(items::add).map(ended -> Collections.unmodifiableList(items));
    }

    /**
     * {@return the items, for a for-each loop that awaits each} It is JavaScript's {@code for await}. Java tells nobody
     * of a {@code break}, so put the stream in try-with-resources:
     *
     * <pre>{@code
     * try (AsyncStream<String> log = AsyncFiles.lines(path)) {
     *     for (String line : log.awaitEach()) {
     *         if (line.startsWith("FATAL")) {
     *             break;
     *         }
     *     }
     * }
     * }</pre>
     *
     * <p>The iterator waits as {@link Promise#join} does: it suspends a body, blocks a thread outside any loop, and
     * throws {@link IllegalStateException} in a plain handler or task. It throws the stream's error, a checked one
     * inside a {@link java.util.concurrent.CompletionException}. Cancelling the body while it waits closes the stream.
     * A second for-each goes on where the first one stopped.
     */
    public Iterable<T> awaitEach() {
        return new AwaitingIterator<T>(pipeline, holder).asIterable();
    }

    /**
     * {@return a publisher that takes this stream over, for one subscriber} That is signalled on the loop that is
     * current at this call. The stream is read only as far as was requested, so its end too is found only on demand.
     * Cancelling the subscription closes the stream.
     *
     * <p>{@code onError} gets the stream's error, and a null item is one. If the stream or its loop is closed first, it gets
     * a {@link java.util.concurrent.CancellationException}. A second subscriber gets an
     * {@link IllegalStateException} there, and one that comes after the loop has closed a
     * {@link java.util.concurrent.RejectedExecutionException}. A subscriber that throws has cancelled, and its error
     * goes to the loop's error handler.
     *
     * @throws IllegalStateException if this stream is being read or has been taken over
     */
    public Flow.Publisher<T> toPublisher() {
        Demand[] demand = new Demand[1];
        int publisher = pipeline.append(holder, upstream -> demand[0] = new Demand(upstream));
        return new StreamPublisher<T>(pipeline, publisher, demand[0]);
    }

    /**
     * Ends the stream here and starts to release the source. Called on the stream's loop, it runs cleanup that waits for
     * nothing, such as a generator's plain {@code finally}, before it returns, so try-with-resources keeps its order.
     * For other cleanup, await {@link #closeAsync}.
     *
     * <p>Once the release has finished, {@link #next} and {@link #awaitEach} see the end. {@link #forEach forEach},
     * {@link #forEachThen forEachThen}, {@link #fold fold} and {@link #toList toList} are cancelled, unless the source had
     * ended, so that part of the items never passes for all. An error of the release that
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

    static final class Emitting<T extends @Nullable Object> extends Generator<T, Emitter<T>> implements Emitter<T> {
        Emitting(CheckedConsumer<Emitter<T>> body) {
            super(body);
        }

        @Override
        protected Emitter<T> emitter() {
            return this;
        }
    }
}
