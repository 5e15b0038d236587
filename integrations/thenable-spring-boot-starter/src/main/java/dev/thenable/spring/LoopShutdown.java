package dev.thenable.spring;

import static dev.thenable.spring.ApplicationLog.LOG;

import dev.thenable.loop.EventLoop;
import java.time.Duration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/** Lets the loops finish their work when the context closes. */
final class LoopShutdown implements SmartLifecycle {
    /**
     * Spring stops higher phases first. Message listeners and the web server, the last of them 2,048 below the default,
     * have stopped by now. Task executors and connection factories, which the work may need, have not.
     */
    private static final int PHASE = DEFAULT_PHASE - 4096;

    private final Loops loops;
    private final ConfigurableApplicationContext context;
    private final Duration grace;
    private volatile boolean running;

    LoopShutdown(Loops loops, ConfigurableApplicationContext context, Duration grace) {
        this.loops = loops;
        this.context = context;
        this.grace = grace;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void stop() {
        // Spring also stops a context that it will start again, as between tests. A closed loop can't be opened.
        if (context.isClosed()) {
            running = false;
            drain();
        }
    }

    /** The shared loop stays open. It goes first, since its work may need the others, and last, since theirs may need it. */
    private void drain() {
        long start = System.nanoTime();
        EventLoop shared = EventLoop.shared();
        for (EventLoop loop : loops.names().keySet()) {
            if (!loop.closeGracefully(graceLeftSince(start)) && !loop.equals(shared)) {
                LOG.warn(lateness(loop) + " It was cancelled.");
            }
        }
        if (!shared.closeGracefully(graceLeftSince(start))) {
            LOG.warn(lateness(shared) + " It runs on until the JVM exits:\n" + shared.dump());
        }
    }

    private Duration graceLeftSince(long start) {
        return grace.minusNanos(System.nanoTime() - start);
    }

    private String lateness(EventLoop loop) {
        return "Work on " + loop + " did not finish within " + grace.toMillis() + " ms of shutdown. Stop it on"
                + " ContextClosedEvent, or raise spring.lifecycle.timeout-per-shutdown-phase.";
    }
}
