package dev.thenable.stream.internal.source;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.support.Fields;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.body.Body;
import dev.thenable.promise.internal.body.BodyCode;
import dev.thenable.promise.internal.body.Pause;
import dev.thenable.promise.internal.body.Waits;
import dev.thenable.stream.internal.pipeline.Authored;
import dev.thenable.stream.internal.pipeline.Awaited;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import io.vavr.CheckedConsumer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** An async body that runs from one {@code emit} to the next. Each leaves its item here, for the poll that asked for it. */
public abstract class Generator<T extends @Nullable Object, E> extends Stage implements Waits.Emit {
    private static final VarHandle EMITTED =
            Fields.handle(MethodHandles.lookup(), Generator.class, "emitted", Object.class);

    /** Null once it has started. */
    private @Nullable Work<Body<?>> create;

    private @Nullable Body<?> body;
    private @Nullable Pause pause;
    private @Nullable Awaited ending;

    /** The body is on its way to the next item. */
    private boolean asked;

    /** {@link #WAIT} while there is none. The body's loop writes it, which need not be the read's. */
    private volatile @Nullable Object emitted = WAIT;

    protected Generator(CheckedConsumer<E> code) {
        create = Authored.<Body<?>>work(() -> BodyCode.here(BodyCode.accepting(code, emitter())));
    }

    /** This, as the type that users know it by. */
    protected abstract E emitter();

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        listen(poll);
        if (!asked && !ask(poll)) {
            return AGAIN;
        }
        Object item = emitted;
        if (item != WAIT) {
            EMITTED.setRelease(this, WAIT);
            asked = false;
            return item;
        }
        if (present(ending).isPending()) {
            return WAIT;
        }
        var unused = present(ending).take(poll);
        return END;
    }

    private boolean ask(Poll poll) throws Throwable {
        if (pause == null) {
            body = present(create).call();
            create = null;
            pause = new Pause(body);
            ending = new Awaited(body, ended -> wake());
            body.launch();
        } else if (!poll.mayResumeBody()) {
            return false;
        } else {
            pause.end();
        }
        asked = true;
        return true;
    }

    public void emit(T item) throws Exception {
        requireOwnBody();
        Waits.emit(this, item);
    }

    private Body<?> requireOwnBody() {
        if (body == null || Body.current() != body) {
            throw new IllegalStateException("emit() was called outside its generator's body, so it can't suspend it. "
                    + "Await the value in the body and emit it there, or feed an AsyncQueue.");
        }
        return body;
    }

    @Override
    public Promise<?> handOver(@Nullable Object item) {
        if (!requireOwnBody().isPending()) {
            // Awaiting this throws the body's cancellation, if no await has yet, so finally may await.
            return Promise.reject(new CancellationException(
                    "The stream was closed, so it takes no more items. Let the generator end"));
        }
        emitted = item;
        wake();
        return present(pause);
    }

    @Override
    protected Promise<?> release(Poll poll) {
        if (pause == null) {
            return Promise.resolve();
        }
        pause.cancelAndUnwind("Its stream was closed");
        return present(ending).abandon(poll);
    }
}
