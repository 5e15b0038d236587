package dev.thenable.stream;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.internal.support.Arguments;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.stream.internal.pipeline.Stage;
import dev.thenable.stream.internal.queue.QueueSource;
import dev.thenable.stream.internal.queue.QueueState;
import dev.thenable.stream.internal.queue.Take;
import io.vavr.control.Option;
import java.time.Duration;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A queue between producers and consumers, on any threads or loops. Both are served in the order they came. A cancelled
 * {@link #put} adds nothing, and a cancelled {@link #take} removes nothing. Items may be null.
 *
 * <pre>{@code
 * AsyncQueue<Job> jobs = AsyncQueue.bounded(100);
 * Promise<Void> worker = jobs.stream().forEachThen(job -> run(job));
 * await(jobs.put(job)); // waits while 100 are queued
 * jobs.close();
 * await(worker);
 * }</pre>
 *
 * <p>No method blocks, and any thread may call any of them. A call that has to wait does so on the event loop that is
 * current there.
 *
 * @param <T> an item
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncQueue<T extends @Nullable Object> {
    private final QueueState queue;

    private AsyncQueue(int capacity) {
        this.queue = new QueueState(capacity);
    }

    /**
     * {@return an empty queue that holds up to this many items}
     *
     * @throws IllegalArgumentException if {@code capacity} is less than 1
     */
    public static <T extends @Nullable Object> AsyncQueue<T> bounded(int capacity) {
        Arguments.positive(capacity, "capacity");
        return new AsyncQueue<>(capacity);
    }

    /** {@return an empty queue that always has room} Nothing slows its producers, so only the heap limits it. */
    public static <T extends @Nullable Object> AsyncQueue<T> unbounded() {
        return new AsyncQueue<>(Integer.MAX_VALUE);
    }

    /**
     * Adds an item as soon as there is room.
     *
     * <p>Await the promise to slow the producer down: puts that wait are not limited in number. Cancelling it while it
     * waits, as a timeout does, leaves the item out.
     *
     * @return a promise that is fulfilled once the item is in the queue. It rejects with {@link IllegalStateException}
     *     if the queue closes first.
     */
    public Promise<@Nullable Void> put(T item) {
        if (queue.offer(item)) {
            return Promise.resolve();
        }
        QueueState.Putter putter = queue.put(item);
        putter.accepted.onCancel(() -> queue.remove(putter));
        return putter.accepted.promise();
    }

    /**
     * Adds an item if that takes no waiting, for a callback that can't wait.
     *
     * @return false, with nothing added, if the queue is full or closed, or earlier puts are still waiting
     */
    public boolean offer(T item) {
        return queue.offer(item);
    }

    /** {@return how many items are queued now} Items of puts that are still waiting do not count. */
    public int size() {
        return queue.size();
    }

    /**
     * Removes the oldest item, as soon as there is one.
     *
     * <p>The item is either received or goes back to its place in the queue. So none is lost to a take that is
     * cancelled or timed out, that loses a {@link Promise#race race} or a {@link Promise#select select}, or whose loop
     * closes. It goes back even if the queue has been closed or has filled up meanwhile; puts then wait until the queue
     * is below its capacity again.
     *
     * @return a promise of the item. It rejects with {@link NoSuchElementException} once the queue is closed and empty.
     */
    public Promise<T> take() {
        return this.<T>take(Stage::<T>cast, null);
    }

    /**
     * Like {@link #take}, and gives up after a time. No item is lost when it does.
     *
     * <pre>{@code
     * Option<Job> next = await(jobs.poll(ofSeconds(1)));
     * }</pre>
     *
     * @param limit by the current loop's clock. With zero it still takes an item that is there.
     * @return a promise of the item, or of {@code Option.none()} if there was none in time. It rejects with {@link
     *     NoSuchElementException} once the queue is closed and empty.
     * @throws NullPointerException if {@code limit} is null
     */
    public Promise<Option<T>> poll(Duration limit) {
        return this.<Option<T>>take(item -> Option.some(Stage.<T>cast(item)), required(limit, "limit"));
    }

    private <R extends @Nullable Object> Promise<R> take(
            Function<@Nullable Object, R> toResult, @Nullable Duration limit) {
        QueueState.Item item = queue.takeNow();
        if (item != null) {
            return Cell.<R>holding(Parcel.of(toResult.apply(item.value), item::giveBack));
        }
        return new Take<R>(queue, toResult).start(limit);
    }

    /**
     * {@return the items as they come, until the queue is closed and empty} Several streams share the items between
     * them. Closing one leaves the queue open, and an item that was on its way to that stream goes back.
     */
    public AsyncStream<T> stream() {
        return new AsyncStream<T>(new QueueSource(queue));
    }

    /**
     * Closes the queue to producers. Pending and later puts reject with {@link IllegalStateException}, and
     * {@link #offer offer} returns false. The items in the queue can still be taken. After the last, its streams end,
     * and takes and polls reject with {@link NoSuchElementException}. Closing again does nothing.
     */
    public void close() {
        queue.close();
    }
}
