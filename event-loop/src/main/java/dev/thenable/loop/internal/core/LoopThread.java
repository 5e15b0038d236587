package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.queue.Inbox;
import dev.thenable.loop.internal.support.Threads;

/** The thread that runs a loop's turns and sleeps between them, and the watchdog's beside it. */
final class LoopThread implements Runner {
    private final Thread thread;
    private final Sleeper sleeper;
    private final Loop loop;
    private final Turns turns;
    private final Watchdog watchdog;
    private final BusyTime busy = new BusyTime();

    LoopThread(Loop loop, Inbox inbox, Turns turns, StallCheck stalls, boolean isService) {
        this.loop = loop;
        this.turns = turns;
        if (isService) {
            thread = Threads.service(group -> new ThreadState.Carrier(group, this::run, loop.name()));
        } else {
            thread = new ThreadState.Carrier(null, this::run, loop.name());
            thread.setDaemon(false);
        }
        this.sleeper = new Sleeper(thread, inbox, loop.channels());
        this.watchdog = new Watchdog(loop.name(), stalls, sleeper);
    }

    @Override
    public void start() {
        loop.baton.attach(thread);
        thread.start();
    }

    @Override
    public boolean offer(Runnable task, Sender sender) {
        boolean queued = loop.enqueue(task, sender);
        sleeper.wake();
        return queued;
    }

    @Override
    public void nudge() {
        sleeper.nudge();
    }

    private void run() {
        loop.state = new OnLoop(loop, null);
        ThreadState.setCurrent(loop.state);
        startWatchdog();
        busy.begin();
        while (!loop.life.isClosed()) {
            try {
                sleepUntilWork();
                turns.runTurn();
                loop.life.advance();
            } catch (Throwable error) {
                loop.report(error); // such as running out of memory between two pieces of user code
            }
        }
        busy.end();
        watchdog.stop();
    }

    /** A process that is out of threads or descriptors may have none for it. The loop works without. */
    private void startWatchdog() {
        try {
            watchdog.start();
        } catch (Throwable failure) {
            loop.report(new IllegalStateException(
                    "Event loop " + loop.name() + " could not start its watchdog, so it will report no stalls."
                            + " Raise the process's limits on threads and open files, or make fewer loops.",
                    failure));
        }
    }

    private void sleepUntilWork() {
        long nanos = turns.nanosUntilWork();
        if (nanos > 0) {
            busy.end();
            try {
                sleeper.sleep(nanos);
            } finally {
                busy.begin();
            }
            watchdog.rouse();
        }
    }

    @Override
    public long busyNanos() {
        return busy.nanos();
    }

    @Override
    public boolean awaitEnd() {
        if (watchdog.isCurrentThread() || !CloseCycles.waitFor(loop, () -> Threads.join(thread))) {
            return false;
        }
        // An error handler that closes loops may be running on the watchdog, and waiting for this caller.
        if (Loop.here() == null && !Watchdog.isAnyCurrentThread()) {
            watchdog.join();
        }
        return true;
    }
}
