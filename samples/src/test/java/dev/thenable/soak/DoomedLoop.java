package dev.thenable.soak;

import dev.thenable.loop.EventLoop;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** A loop made for one trial, which closes or loses its host while that runs. Any thread may use it. */
final class DoomedLoop {
    enum Fate {
        CLOSES_ITSELF,
        CLOSED_FROM_OUTSIDE,
        HOSTED_CLOSES_ITSELF,
        HOSTED_CLOSED_FROM_OUTSIDE,
        CLOSED_GRACEFULLY,
        HOSTED_CLOSED_GRACEFULLY,
        HOST_SHUTS_DOWN,
        HOST_DROPS_ITS_TASKS
    }

    final Fate fate;
    final EventLoop loop;

    private final Executor closers;

    /** Starts no thread unless it is the host. */
    private final ExecutorService host =
            Executors.newSingleThreadExecutor(task -> new Thread(task, "soak-doomed-host"));

    DoomedLoop(Fate fate, Loops loops, Ledger ledger) {
        this.fate = fate;
        closers = loops.closers;
        EventLoop.Builder builder = Loops.named("soak-doomed");
        loop = switch (fate) {
            case CLOSES_ITSELF, CLOSED_FROM_OUTSIDE, CLOSED_GRACEFULLY -> builder.build();
            case HOSTED_CLOSES_ITSELF, HOSTED_CLOSED_FROM_OUTSIDE, HOSTED_CLOSED_GRACEFULLY ->
                builder.host(loops.pool).build();
            case HOST_SHUTS_DOWN, HOST_DROPS_ITS_TASKS -> builder.host(host).build();
        };
        loop.setErrorHandler(ledger::reported);
    }

    /** Never waits, so another loop may call it. Tells {@code met} whether a graceful close returned true. */
    void meetFate(Duration grace, Consumer<Boolean> met) {
        switch (fate) {
            case CLOSES_ITSELF, HOSTED_CLOSES_ITSELF -> loop.execute(loop::close);
            case CLOSED_FROM_OUTSIDE, HOSTED_CLOSED_FROM_OUTSIDE -> closers.execute(loop::close);
            case HOST_SHUTS_DOWN -> host.shutdown();
            case HOST_DROPS_ITS_TASKS -> host.shutdownNow();
            case CLOSED_GRACEFULLY, HOSTED_CLOSED_GRACEFULLY -> {
                closers.execute(() -> met.accept(loop.closeGracefully(grace)));
                return;
            }
        }
        met.accept(false);
    }

    /** A loop that has been idle since its host went does not know of that yet. */
    void dispose() {
        loop.close();
        host.shutdown();
    }
}
