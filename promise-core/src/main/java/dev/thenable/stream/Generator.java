package dev.thenable.stream;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.body.Body;
import dev.thenable.promise.internal.body.BodyCode;
import dev.thenable.promise.internal.body.Pause;
import dev.thenable.promise.internal.body.Waits;
import io.vavr.CheckedConsumer;
import io.vavr.control.Option;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** An async body that runs from one {@code emit} to the next, each time it is asked. */
final class Generator<T extends @Nullable Object> implements Stage, Emitter<T>, Waits.Emit {
    private final CheckedConsumer<Emitter<T>> code;

    // The consumer and the body take turns, and each hands over through a promise, which publishes these.
    private @Nullable Body<?> body;
    private @Nullable Pause pause;
    private @Nullable EventLoop loop;
    private @Nullable Read<?> direct;

    /** Null unless asked. Volatile, because the body's loop may close, and so end it, out of turn. */
    private volatile @Nullable Resolver<Option<T>> wanted;

    /** The body is running inside {@link #poll}, and leaves its item in {@link #emitted}. */
    private boolean insidePoll;

    private @Nullable Object emitted;

    /** Who reads it, until a poll throws its failure. */
    private @Nullable Pipeline owed;

    Generator(CheckedConsumer<Emitter<T>> code) {
        this.code = code;
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        Resolver<Option<T>> asked = wanted;
        if (asked == null && poller.inOwnJob && runToNextItem()) {
            Object item = emitted;
            emitted = null;
            return item;
        }
        Promise<Option<T>> answer = (asked != null ? asked : ask()).promise();
        owed = null;
        boolean ready = Stage.isReady(answer);
        owed = poller.pipeline;
        if (!ready) {
            return new Signal(answer);
        }
        wanted = null;
        Option<T> item = answer.resultNow();
        return item.isEmpty() ? END : item.get();
    }

    /** False if the body could not run here, or has awaited or ended instead. */
    private boolean runToNextItem() {
        if (body == null || !requireNonNull(loop).inLoop()) {
            return false;
        }
        insidePoll = true;
        boolean gaveItem = requireNonNull(pause).wakeInCaller() && !insidePoll;
        insidePoll = false;
        return gaveItem;
    }

    private Resolver<Option<T>> ask() {
        Resolver<Option<T>> answer = Promise.resolver();
        wanted = answer;
        if (body == null) {
            loop = EventLoop.current();
            body = BodyCode.here(BodyCode.accepting(code, this));
            pause = new Pause(body);
            body.launch();
            body.onSettled((value, error) -> ended(error));
        } else if (body.state() != Promise.State.PENDING) {
            body.onSettled((value, error) -> ended(error));
        } else {
            requireNonNull(pause).wake();
        }
        return answer;
    }

    private void ended(@Nullable Throwable error) {
        Resolver<Option<T>> asked = wanted;
        if (asked != null) {
            asked.complete(Option.none(), error);
        }
    }

    /**
     * Lets {@code emit} settle a waiting {@code next()} itself. With no handler in between, the two bodies pass the turn
     * straight to each other, and spare two switches to and from the loop's thread.
     */
    void emitStraightTo(Read<?> read) {
        if (requireNonNull(loop).inLoop()) {
            direct = read;
        }
    }

    @Override
    public void emit(T item) throws Exception {
        requireOwnBody();
        Waits.emit(this, item);
    }

    /** Whether a poll that is a job of its own would get the next item by a plain call. */
    boolean runsInsidePoll() {
        return pause != null && wanted == null && pause.wakesOnLoopThread();
    }

    private void requireOwnBody() {
        if (body == null || Body.current() != body) {
            throw new IllegalStateException("emit() was called outside its generator's body, so it can't suspend it. "
                    + "Await the value in the body and emit it there, or feed an AsyncQueue.");
        }
    }

    @Override
    public Promise<?> handOver(@Nullable Object item) {
        requireOwnBody();
        if (Async.isCancelled()) {
            // Awaiting this uses up the body's one throw, if it is still due, so finally may await (A3).
            return Promise.reject(new CancellationException(
                    "The stream was closed, so it takes no more items. Let the generator end"));
        }
        Read<?> read = direct;
        if (insidePoll) {
            insidePoll = false;
            emitted = item;
        } else if (read != null) {
            direct = null;
            wanted = null;
            read.offer(item); // refused only after a close or a cancel, which wakes the read itself
        } else {
            requireNonNull(wanted).resolve(Option.some(Stage.<T>item(item)));
        }
        return requireNonNull(pause);
    }

    void unwind() {
        if (pause != null) {
            pause.cancelAndUnwind("Its stream was closed");
        }
    }

    @Override
    public Promise<?> release(int depth) {
        if (body == null) {
            return Promise.resolve();
        }
        unwind();
        if (owed != null && body.state() == Promise.State.REJECTED) {
            owed.reportUnread(body.exceptionNow());
            Resolver<Option<T>> asked = wanted;
            if (asked != null) {
                asked.promise().onSettled((item, error) -> {}); // or it would be reported again (E3)
            }
        }
        return Stage.abandon(body);
    }
}
