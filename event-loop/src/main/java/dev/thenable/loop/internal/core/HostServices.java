package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.channel.ChannelWaits;
import dev.thenable.loop.internal.support.Threads;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The few daemon threads that all hosted loops share (H3). Each starts on first use. */
final class HostServices {
    private static final long IDLE_SECONDS = 10;
    private static final String STAND_IN_NAME = "thenable-host-stand-in";
    private static final String WATCHDOG_NAME = "thenable-host-watchdog";

    /** Asks for turns when timers are due, and runs no code but a host's {@code execute}. */
    static final ScheduledExecutorService ALARMS = scheduler("thenable-host-alarms");

    /** Takes the samples of stall checks. Apart from the alarms, since it runs error handlers. */
    static final ScheduledExecutorService WATCHDOG = scheduler(WATCHDOG_NAME);

    /** Run the turns of loops whose host has refused them, or would run them inside a call that must not (T2). */
    static final Executor STAND_INS = standIns();

    private static @Nullable Loop selecting;

    private HostServices() {}

    /** Whether this is the thread that reports stalls, which must not wait for the loop that it reports on. */
    static boolean onWatchdog() {
        return Thread.currentThread().getName().equals(WATCHDOG_NAME);
    }

    static boolean onStandIn() {
        return Thread.currentThread().getName().equals(STAND_IN_NAME);
    }

    /** The waits of a loop that does nothing but select for the hosted ones. */
    static synchronized ChannelWaits channels() throws IOException {
        if (selecting == null) {
            selecting = Loop.startSelecting("thenable-host-channels");
        }
        return selecting.channels();
    }

    private static ScheduledExecutorService scheduler(String name) {
        var scheduler = new ScheduledThreadPoolExecutor(1, task -> Threads.service(name, task));
        scheduler.setRemoveOnCancelPolicy(true);
        return scheduler;
    }

    private static Executor standIns() {
        int threads = Math.max(2, Runtime.getRuntime().availableProcessors());
        var pool = new ThreadPoolExecutor(
                threads,
                threads,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> Threads.service(STAND_IN_NAME, task));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
