package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vavr.CheckedConsumer;
import io.vavr.control.Option;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** An async body that runs from one {@code emit} to the next, each time it is asked. */
final class Generator<T extends @Nullable Object> implements Emitter<T> {
    private final CheckedConsumer<Emitter<T>> code;

    // The consumer and the body take turns, and each hands over through a promise, which publishes these.
    private @Nullable Promise<?> body;
    private @Nullable Thread bodyThread;
    private @Nullable Resolver<Boolean> resume;

    /** Volatile, because the body's loop may close, and so end it, out of turn. */
    private volatile @Nullable Resolver<Option<T>> wanted;

    Generator(CheckedConsumer<Emitter<T>> code) {
        this.code = code;
    }

    Promise<Option<T>> next() {
        Resolver<Option<T>> answer = Promise.resolver();
        wanted = answer;
        if (body == null) {
            body = async(this::run);
            body.onSettled((value, error) -> requireNonNull(wanted).complete(Option.none(), error));
        } else if (body.state() != Promise.State.PENDING) {
            body.onSettled((value, error) -> answer.complete(Option.none(), error));
        } else {
            requireNonNull(resume).resolve(true);
        }
        return answer.promise();
    }

    private void run() throws Throwable {
        bodyThread = Thread.currentThread();
        try {
            code.accept(this);
        } finally {
            bodyThread = null;
        }
    }

    @Override
    public void emit(T item) throws Exception {
        if (!Thread.currentThread().equals(bodyThread)) {
            throw new IllegalStateException("emit() was called outside its generator's body, so it can't suspend it. "
                    + "Await the value in the body and emit it there, or feed an AsyncQueue.");
        }
        if (Async.isCancelled()) {
            await(Promise.resolve()); // uses up the body's one throw, if it is still due, so finally may await (A3)
            throw new CancellationException("The stream was closed, so it takes no more items. Let the generator end");
        }
        Resolver<Boolean> asked = Promise.resolver();
        resume = asked;
        requireNonNull(wanted).resolve(Option.some(item));
        await(asked.promise());
    }

    Promise<?> close() {
        if (body == null) {
            return Promise.resolve();
        }
        body.cancel();
        return Stage.abandon(body);
    }
}
