package dev.thenable.stream;

import dev.thenable.promise.Promise;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The operator behind {@link AsyncStream#debounce}. */
final class Debouncing implements Stage {
    private final Bell bell = new Bell();
    private final Inlet inlet;
    private final Countdown quiet;
    private boolean holding;
    private @Nullable Object latest;

    Debouncing(Stage upstream, Duration quiet) {
        this.inlet = new Inlet(upstream, bell::ring);
        this.quiet = new Countdown(quiet, bell);
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        if (holding && quiet.isOver()) {
            return takeLatest();
        }
        Object polled = inlet.poll(poller);
        if (!(polled instanceof Signal signal)) {
            holding = true;
            latest = poller.<@Nullable Object>use(polled);
            quiet.restart();
            return AGAIN;
        }
        if (signal == END) {
            return holding ? takeLatest() : inlet.end();
        }
        if (signal == AGAIN) {
            return AGAIN;
        }
        if (holding) {
            quiet.arm();
        }
        return bell.await();
    }

    private @Nullable Object takeLatest() {
        Object item = latest;
        holding = false;
        latest = null;
        quiet.disarm();
        return item;
    }

    @Override
    public Promise<?> release(int depth) {
        var unused = takeLatest();
        return inlet.release(depth);
    }
}
