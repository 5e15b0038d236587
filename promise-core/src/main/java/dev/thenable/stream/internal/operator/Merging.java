package dev.thenable.stream.internal.operator;

import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.pipeline.Awaited;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Releases;
import dev.thenable.stream.internal.pipeline.Stage;
import dev.thenable.stream.internal.pipeline.Waker;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Gives the items of several streams as they come. Those that may have one take turns, one item each. */
public final class Merging extends Stage {
    /** Not yet ended, in the order given. */
    private final Set<Input> live = new LinkedHashSet<>();

    private final ArrayDeque<Input> due = new ArrayDeque<>();

    /** Were waiting, and have news. Any thread adds. */
    private final Queue<Input> woken = new ConcurrentLinkedQueue<>();

    /** Of the inputs that have ended, unless they were over at once. */
    private final List<Promise<?>> releases = new ArrayList<>(0);

    private volatile boolean releaseFailed;

    /** Has a waker of its own, so that news of one input costs no poll of the others. */
    private final class Input extends Waker {
        final Stage stage;

        Input(Stage stage) {
            this.stage = stage;
        }

        @Override
        protected @Nullable Waker onWake() {
            woken.add(this);
            return waker();
        }
    }

    public void add(Stage stream) {
        Input input = new Input(stream);
        live.add(input);
        due.add(input);
    }

    @Override
    protected void open(Queue<Stage> more) {
        live.forEach(input -> more.add(input.stage));
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        listen(poll);
        if (releaseFailed) {
            return END; // whereupon this stage's own release gives the error
        }
        for (Input input; (input = woken.poll()) != null; ) {
            due.add(input);
        }
        Input input = due.poll();
        Object polled = input == null ? WAIT : pollInput(input, poll);
        if (!(polled instanceof Signal)) {
            return polled;
        }
        // With an AGAIN from each, merges inside merges would take quadratic time.
        return !due.isEmpty() ? AGAIN : live.isEmpty() ? END : WAIT;
    }

    private @Nullable Object pollInput(Input input, Poll poll) throws Throwable {
        Waker outer = poll.waker;
        poll.waker = input;
        Object polled;
        try {
            polled = input.stage.poll(poll);
        } finally {
            poll.waker = outer;
        }
        if (polled == END) {
            retire(input, poll);
        } else if (polled != WAIT || !input.trySleep()) {
            due.add(input);
        }
        return polled;
    }

    private void retire(Input input, Poll poll) {
        live.remove(input);
        Promise<?> release = poll.releaseAsCleanup(input.stage);
        if (release.state() != Promise.State.FULFILLED) {
            releases.add(release);
            var unused = new Awaited(release, done -> {
                if (done.hasFailed()) {
                    releaseFailed = true;
                    wake();
                }
            });
        }
    }

    @Override
    protected Promise<?> release(Poll poll) {
        live.forEach(input -> releases.add(poll.release(input.stage)));
        live.clear();
        due.clear();
        return Releases.all(releases);
    }
}
