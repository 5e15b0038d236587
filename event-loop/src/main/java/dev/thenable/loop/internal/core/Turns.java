package dev.thenable.loop.internal.core;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.channel.ChannelWaits;
import dev.thenable.loop.internal.jfr.Events;
import dev.thenable.loop.internal.queue.Inbox;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Threads;
import dev.thenable.loop.internal.timer.Timer;
import dev.thenable.loop.internal.timer.Timers;
import org.jspecify.annotations.Nullable;

/** What a loop does in one turn, and how long it may rest before the next (O1, O3, O5). On the loop only. */
final class Turns {
    private final Loop loop;
    private final Inbox inbox;
    private final Microtasks microtasks;
    private final Clock clock;
    private final int stepsPerCall;
    final TimeSlice readyItems;

    /** A drain has used up its budget, and the rest of this turn runs without draining (O3). */
    private boolean microtasksWait;

    /** That happened mid-turn, so newer tasks and timers are still owed theirs before the next drain. */
    private boolean turnOwed;

    // What is left of the turn under way, which a hosted loop spreads over several of its host's tasks (H1).
    private boolean midTurn;
    private long tasksLeft;
    private long timersDueBy;
    private long timersSetEarlier;
    private int channelsLeft;

    Turns(Loop loop, Inbox inbox, Microtasks microtasks, Clock clock, int stepsPerCall) {
        this.loop = loop;
        this.inbox = inbox;
        this.microtasks = microtasks;
        this.clock = clock;
        this.stepsPerCall = stepsPerCall;
        this.readyItems = new TimeSlice(clock);
        Events.prepare();
    }

    /** Runs a turn, or goes on with one, for up to the number of steps that it was given. */
    void runTurn() {
        Object event = Events.beginTurn();
        if (event == null) {
            runSteps();
        } else {
            long before = inbox.taken();
            runSteps();
            Events.endTurn(event, loop.name(), inbox.taken() - before);
        }
    }

    private void runSteps() {
        int start = microtasks.progress();
        if (!midTurn) {
            beginTurn();
        }
        do {
            Runnable task = nextOfTurn();
            if (task == null) {
                midTurn = false;
                loop.laterChecks().runDue();
                return;
            }
            runTask(task);
        } while (microtasks.progress() - start < stepsPerCall);
    }

    /** The time is read first, so every task queued before a timer fell due runs before it (O1). */
    private void beginTurn() {
        timersDueBy = loop.timers().isEmpty() ? 0 : clock.now();
        timersSetEarlier = loop.timers().mark();
        channelsLeft = loop.channels().poll();
        beginTasks();
        midTurn = true;
    }

    /** Tasks that these add wait for the next turn, so they can't starve the timers. */
    private void beginTasks() {
        microtasksWait = turnOwed || !microtasks.drain(loop);
        turnOwed = false;
        tasksLeft = inbox.beginBatch();
    }

    private @Nullable Runnable nextOfTurn() {
        if (tasksLeft > 0) {
            if (--tasksLeft == 0) {
                inbox.endBatch();
            }
            return inbox.take();
        }
        Timers timers = loop.timers();
        Timer due = loop.life.firesTimers() ? timers.pollDue(timersDueBy, timersSetEarlier) : null;
        if (due != null) {
            return () -> timers.fire(due);
        }
        return channelsLeft-- > 0 && loop.channels().hasReady()
                ? loop.channels().takeReady()
                : null;
    }

    /** For closing: the tasks alone, all in one call. */
    void runQueuedTasks() {
        beginTasks();
        while (tasksLeft > 0) {
            runTask(present(nextOfTurn()));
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
        readyItems.renew();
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
        boolean held = clock.isVirtual()
                && loop.waits().holds() > 0; // before the queue: work sends its outcome, and then lets go
        if (midTurn || !microtasks.isDrained() || channels.hasReady()) {
            return 0;
        }
        if (inbox.sizeAfterHeadStart() > 0) {
            return 0;
        }
        inbox.noteEmpty();
        long untilTimer = clock.until(timers.nextDeadline());
        Pacer pacer = loop.pacer;
        if (pacer != null) {
            if (untilTimer <= 0 || (channels.size() > 0 && channels.poll() > 0) || pacer.onIdle(clock, held)) {
                return 0;
            }
            if (clock.standsStill()) {
                untilTimer = Clock.NEVER;
            }
        } else if (clock.isVirtual() && !timers.isEmpty()) {
            if (channels.size() > 0 && channels.poll() > 0) {
                return 0;
            }
            if (!held || untilTimer <= 0) {
                clock.jumpTo(timers.nextDeadline());
                return 0;
            }
            untilTimer = Clock.NEVER;
        }
        return Math.min(Math.min(untilTimer, loop.laterChecks().nanosUntilNext()), loop.life.nanosUntilDeadline());
    }
}
