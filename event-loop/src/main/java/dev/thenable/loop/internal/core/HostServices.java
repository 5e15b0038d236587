package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.channel.ChannelWaits;
import dev.thenable.loop.internal.support.Threads;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The few daemon threads that all hosted loops share (H3). Each starts on first use. */
final class HostServices {
    private static final long IDLE_SECONDS = 10;

    private enum Role {
        ALARMS,
        WATCHDOG,
        STAND_IN
    }

    private static final class ServiceThread extends Thread {
        final Role role;

        ServiceThread(ThreadGroup group, Runnable task, String name, Role role) {
            super(group, task, name, 0, false);
            this.role = role;
        }
    }

    /** Asks for turns when timers are due, and runs no code but a host's {@code execute}. */
    static final ScheduledExecutorService ALARMS = scheduler(threads("thenable-host-alarms", Role.ALARMS));

    /** Takes the samples of stall checks. Apart from the alarms, since it runs error handlers. */
    static final ScheduledExecutorService WATCHDOG = scheduler(threads("thenable-host-watchdog", Role.WATCHDOG));

    /** Run the turns of loops that must close without their host, or whose host would run them inside a call that must not (T2). */
    static final Executor STAND_INS = standIns();

    private static @Nullable Loop selecting;

    private HostServices() {}

    /** Whether this is the thread that reports stalls, which must not wait for the loop that it reports on. */
    static boolean onWatchdog() {
        return isOn(Role.WATCHDOG);
    }

    static boolean onStandIn() {
        return isOn(Role.STAND_IN);
    }

    private static boolean isOn(Role role) {
        return Thread.currentThread() instanceof ServiceThread thread && thread.role == role;
    }

    /** The waits of a loop that does nothing but select for the hosted ones. */
    static synchronized ChannelWaits channels() throws IOException {
        if (selecting == null) {
            selecting = Loop.startSelecting("thenable-host-channels");
        }
        return selecting.channels();
    }

    private static ThreadFactory threads(String name, Role role) {
        return task -> Threads.service(group -> new ServiceThread(group, task, name, role));
    }

    private static ScheduledExecutorService scheduler(ThreadFactory threads) {
        var scheduler = new ScheduledThreadPoolExecutor(1, threads);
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
                threads("thenable-host-stand-in", Role.STAND_IN));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
