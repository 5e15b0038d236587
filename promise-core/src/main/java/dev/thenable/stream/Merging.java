package dev.thenable.stream;

import dev.thenable.promise.Promise;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The source behind {@link AsyncStream#merge}. Inputs that may have an item take turns, one item each. */
final class Merging implements Stage {
    private final Bell bell = new Bell();

    /** Not yet ended, in the order given. */
    private final Set<Input> live = new LinkedHashSet<>();

    private final ArrayDeque<Input> due = new ArrayDeque<>();

    /** Were waiting, and have news. Any thread adds, like the next. */
    private final Queue<Input> woken = new ConcurrentLinkedQueue<>();

    private volatile boolean releaseFailed;
    private final Releases releases = new Releases();

    private final class Input {
        final Stage stage;
        final Inlet inlet;

        Input(Stage stage) {
            this.stage = stage;
            this.inlet = new Inlet(stage, () -> {
                woken.add(this);
                bell.ring();
            });
        }
    }

    void add(Stage stream) {
        Input input = new Input(stream);
        live.add(input);
        due.add(input);
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        if (releaseFailed) {
            return END; // whereupon this stage's own release gives the error
        }
        for (Input input; (input = woken.poll()) != null; ) {
            due.add(input);
        }
        Input input = due.poll();
        if (input == null) {
            return idle();
        }
        Object polled = input.inlet.poll(poller);
        if (polled == END) {
            var unused = input.inlet.end();
            retire(input, poller);
        } else if (polled != Inlet.WAITING) {
            due.add(input);
        }
        if (polled instanceof Signal) {
            // With an AGAIN from each, merges inside merges would take quadratic time.
            return due.isEmpty() && woken.isEmpty() ? idle() : AGAIN;
        }
        return polled;
    }

    private Signal idle() {
        return live.isEmpty() ? END : bell.await();
    }

    private void retire(Input input, Poller poller) {
        live.remove(input);
        Promise<?> release = input.stage.releaseAsCleanup(poller.depth);
        releases.add(release);
        if (release.state() != Promise.State.FULFILLED) {
            release.onSettled((done, error) -> {
                if (error != null) {
                    releaseFailed = true;
                    bell.ring();
                }
            });
        }
    }

    @Override
    public Promise<?> release(int depth) {
        live.forEach(input -> releases.add(input.inlet.release(depth)));
        live.clear();
        due.clear();
        return releases.all();
    }
}
