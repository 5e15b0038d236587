package dev.thenable.soak;

import dev.thenable.loop.EventLoop;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A loop made for one trial, which closes or loses its host while that runs. Any thread may use it. */
final class DoomedLoop {
    enum Fate {
        CLOSES_ITSELF,
        CLOSED_FROM_OUTSIDE,
        HOSTED_CLOSES_ITSELF,
        HOSTED_CLOSED_FROM_OUTSIDE,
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
        EventLoop.Builder builder = EventLoop.builder().name("soak-doomed");
        loop = switch (fate) {
            case CLOSES_ITSELF, CLOSED_FROM_OUTSIDE -> builder.build();
            case HOSTED_CLOSES_ITSELF, HOSTED_CLOSED_FROM_OUTSIDE ->
                builder.host(loops.pool).build();
            case HOST_SHUTS_DOWN, HOST_DROPS_ITS_TASKS -> builder.host(host).build();
        };
        loop.setErrorHandler(ledger::reported);
    }

    /** Never waits, so another loop may call it. */
    void meetFate() {
        switch (fate) {
            case CLOSES_ITSELF, HOSTED_CLOSES_ITSELF -> loop.execute(loop::close);
            case CLOSED_FROM_OUTSIDE, HOSTED_CLOSED_FROM_OUTSIDE -> closers.execute(loop::close);
            case HOST_SHUTS_DOWN -> host.shutdown();
            case HOST_DROPS_ITS_TASKS -> host.shutdownNow();
        }
    }

    /** A loop that has been idle since its host went does not know of that yet. */
    void dispose() {
        loop.close();
        host.shutdown();
    }
}
