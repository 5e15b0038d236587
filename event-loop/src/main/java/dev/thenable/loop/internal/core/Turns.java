package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.channel.ChannelWaits;
import dev.thenable.loop.internal.queue.Inbox;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Threads;
import dev.thenable.loop.internal.timer.Timer;
import dev.thenable.loop.internal.timer.Timers;

/** What a loop does in one turn, and how long it may rest before the next (O1, O3, O5). On the loop only. */
final class Turns {
    private final Loop loop;
    private final Inbox inbox;
    private final Microtasks microtasks;
    private final Clock clock;

    /** A drain has used up its budget, and the rest of this turn runs without draining (O3). */
    private boolean microtasksWait;

    /** That happened mid-turn, so newer tasks and timers are still owed theirs before the next drain. */
    private boolean turnOwed;

    Turns(Loop loop, Inbox inbox, Microtasks microtasks, Clock clock) {
        this.loop = loop;
        this.inbox = inbox;
        this.microtasks = microtasks;
        this.clock = clock;
    }

    /** The time is read first, so every task queued before a timer fell due runs before it (O1). */
    void runTurn() {
        Timers timers = loop.timers();
        long now = timers.isEmpty() ? 0 : clock.now();
        long timersSetEarlier = timers.mark();
        int readyChannels = loop.channels().poll();
        runQueuedTasks();
        for (Timer timer; loop.life.firesTimers() && (timer = timers.pollDue(now, timersSetEarlier)) != null; ) {
            Timer due = timer;
            runTask(() -> timers.fire(due));
        }
        for (; readyChannels > 0; readyChannels--) {
            runTask(loop.channels().takeReady());
        }
        loop.laterChecks().runDue();
    }

    /** Tasks that these add wait for the next turn, so they can't starve the timers. */
    void runQueuedTasks() {
        microtasksWait = turnOwed || !microtasks.drain(loop);
        turnOwed = false;
        for (long queued = inbox.size(); queued > 0; queued--) {
            runTask(inbox.take());
        }
    }

    void runGuarded(Runnable task) {
        try {
            task.run();
        } catch (Throwable error) {
            loop.report(error);
        }
        Threads.clearInterrupt();
        microtasks.countProgress();
    }

    private void runTask(Runnable task) {
        runGuarded(task);
        if (!microtasksWait && !microtasks.drain(loop)) {
            microtasksWait = true;
            turnOwed = true;
        }
    }

    /** The real time until there is something to do, unless another thread brings it. May move a virtual clock on. */
    long nanosUntilWork() {
        Timers timers = loop.timers();
        ChannelWaits channels = loop.channels();
        boolean held = loop.holds().any(); // before the queue: work sends its outcome, and then lets go
        if (!microtasks.isDrained() || channels.hasReady()) {
            return 0;
        }
        long queued = inbox.size();
        if (queued > 0) {
            inbox.letASenderGetAhead(queued);
            return 0;
        }
        long untilTimer = clock.until(timers.nextDeadline());
        if (clock.isVirtual() && !timers.isEmpty()) {
            if (channels.size() > 0 && channels.poll() > 0) {
                return 0;
            }
            if (!held || untilTimer <= 0) {
                clock.jumpTo(timers.nextDeadline());
                return 0;
            }
            untilTimer = Clock.NEVER;
        }
        return Math.min(Math.min(untilTimer, loop.laterChecks().nanosUntilNext()), loop.life.nanosUntilStep());
    }
}
