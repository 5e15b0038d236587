package dev.thenable.stream.internal.operator;

import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Gives an item once no other has followed it for a time. */
public final class Debouncing extends Buffering {
    private final Countdown quiet;
    private boolean holding;
    private @Nullable Object latest;

    public Debouncing(Stage upstream, Duration quiet) {
        super(upstream);
        this.quiet = new Countdown(quiet, this);
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        listen(poll);
        if (holding && quiet.isOver(poll)) {
            return takeLatest();
        }
        Object polled = pollUpstream(poll);
        if (!(polled instanceof Signal)) {
            holding = true;
            latest = poll.<@Nullable Object>use(polled);
            quiet.restart();
            return AGAIN;
        }
        if (polled == END) {
            return holding ? takeLatest() : end();
        }
        if (holding && polled == WAIT) {
            quiet.arm();
        }
        return polled;
    }

    private @Nullable Object takeLatest() {
        Object item = latest;
        holding = false;
        latest = null;
        quiet.disarm();
        return item;
    }

    @Override
    Promise<?> clear(Poll poll) {
        var unused = takeLatest();
        return Promise.resolve();
    }
}
