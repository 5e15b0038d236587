package dev.thenable.stream;

import dev.thenable.promise.Promise;
import org.jspecify.annotations.Nullable;

/** How an operator reads a stage while it also waits for other things. A failure shows first as the end (S1). */
final class Inlet {
    /** The stage has nothing now, and the action will run when it may have. Never passed on. */
    static final Stage.Signal WAITING = new Stage.Signal(null);

    private final Stage upstream;
    private final Runnable onNews;
    private @Nullable Watch watch;
    private boolean ended;
    private @Nullable Throwable failure;
    private @Nullable Pipeline reader;

    /** @param onNews runs on any thread */
    Inlet(Stage upstream, Runnable onNews) {
        this.upstream = upstream;
        this.onNews = onNews;
    }

    /** An item, or {@link #WAITING}, {@link Stage#AGAIN} or {@link Stage#END}. */
    @Nullable
    Object poll(Poller poller) {
        if (ended) {
            return Stage.END;
        }
        if (watch != null) {
            if (watch.isPending()) {
                return WAITING;
            }
            watch = null;
        }
        Object polled;
        try {
            polled = upstream.poll(poller);
        } catch (Throwable error) {
            failure = error;
            reader = poller.pipeline;
            polled = Stage.END;
        }
        if (polled instanceof Stage.Signal signal) {
            ended = signal == Stage.END;
            if (signal.until != null) {
                watch = new Watch(signal.until, (value, error) -> onNews.run());
                return WAITING;
            }
        }
        return polled;
    }

    /** For when the operator has given all that it had: the end, or else the failure. */
    Stage.Signal end() throws Throwable {
        Throwable error = failure;
        failure = null;
        if (error != null) {
            throw error;
        }
        return Stage.END;
    }

    /** Withdraws from the stage's pending work, ahead of the release. */
    void stop() {
        if (watch != null) {
            watch.stop();
            watch = null;
        }
    }

    Promise<?> release(int depth) {
        stop();
        if (reader != null) {
            reader.reportUnread(failure);
        }
        return upstream.tryRelease(depth);
    }
}
