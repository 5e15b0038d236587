package dev.thenable.loop.internal;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The loop behind an {@code EventLoop}: its phases, and the ways in. Methods are for any thread unless they say. */
public final class Loop {
    public static final int DEFAULT_MAX_QUEUED_TASKS = 4_000_000;
    public static final long DEFAULT_STALL_NANOS = 1_000_000_000;

    private static volatile @Nullable Loop shared;

    /** Lets {@link #current} find the loop by a type check. */
    private static final class LoopThread extends Thread {
        final Loop loop;

        LoopThread(Loop loop, String name) {
            super(null, loop::run, name, 0, false);
            this.loop = loop;
        }
    }

    final Inbox inbox = new Inbox();
    final Microtasks microtasks = new Microtasks();
    final Timers timers;
    final Readiness readiness = new Readiness(this);
    final Turn turn;
    final Bodies bodies;

    private final Thread thread;
    private final Clock clock;
    private final int maxQueuedTasks;
    private final Sleeper sleeper;
    private final ErrorReporter errors;
    private final Watchdog watchdog;
    private final Reminders reminders = new Reminders(this);
    private final Pending holds = new Pending(this);
    private final Pending cleanups = new Pending(this);
    private final Shutdown shutdown = new Shutdown(this);
    private volatile @Nullable Executor facade;

    /** A drain has used up its budget, and the rest of this turn runs without draining (O3). On the loop only. */
    private boolean microtasksWait;

    /** That happened mid-turn, so newer tasks and timers are still owed theirs before the next drain. Likewise. */
    private boolean turnOwed;

    private Loop(String name, boolean virtualTime, int maxQueuedTasks, long stallNanos) {
        this.thread = new LoopThread(this, name);
        this.clock = virtualTime ? Clock.virtual() : Clock.REAL;
        this.maxQueuedTasks = maxQueuedTasks;
        this.timers = new Timers(this, clock);
        this.turn = new Turn(thread);
        this.bodies = new Bodies(name);
        this.sleeper = new Sleeper(thread, inbox, readiness);
        this.errors = new ErrorReporter(name);
        this.watchdog = new Watchdog(this, name, stallNanos);
    }

    public static Loop start(String name, boolean virtualTime, int maxQueuedTasks, long stallNanos) {
        Loop loop = new Loop(name, virtualTime, maxQueuedTasks, stallNanos);
        loop.thread.setDaemon(false);
        loop.thread.start();
        return loop;
    }

    public static Loop shared() {
        Loop loop = shared;
        return loop != null ? loop : startShared();
    }

    private static synchronized Loop startShared() {
        Loop loop = shared;
        if (loop == null) {
            loop = new Loop("thenable-shared", false, DEFAULT_MAX_QUEUED_TASKS, DEFAULT_STALL_NANOS);
            loop.thread.setDaemon(true);
            loop.thread.setContextClassLoader(Loop.class.getClassLoader());
            loop.thread.start();
            shared = loop;
        }
        return loop;
    }

    /** The loop whose code this thread is running, if any. */
    public static @Nullable Loop here() {
        if (Thread.currentThread() instanceof LoopThread own) {
            return own.loop;
        }
        Coroutine coroutine = Coroutine.current();
        return coroutine == null ? null : coroutine.loop();
    }

    /** The loop that takes code handed over on this thread (T2). */
    public static Loop current() {
        Loop loop = here();
        return loop != null ? loop : shared();
    }

    /** The loop behind an {@code EventLoop}. */
    public static Loop behind(Executor eventLoop) {
        return Facade.get().unwrap(Arguments.required(eventLoop, "loop"));
    }

    /** The one {@code EventLoop} in front of this loop. */
    public Executor facade(Function<Loop, Executor> create) {
        Executor known = facade;
        return known != null ? known : createFacade(create);
    }

    private synchronized Executor createFacade(Function<Loop, Executor> create) {
        if (facade == null) {
            facade = create.apply(this);
        }
        return facade;
    }

    private void run() {
        watchdog.start();
        while (!shutdown.isDue()) {
            try {
                idle(shutdown.nanosOfGraceLeft());
                runTurn();
            } catch (Throwable error) {
                report(error); // such as running out of memory between two pieces of user code
            }
        }
        shutdown.run();
        watchdog.stop();
    }

    /** The time is read first, so every task queued before a timer fell due runs before it (O1). */
    void runTurn() {
        long now = timers.isEmpty() ? 0 : clock.now();
        long timersSetEarlier = timers.mark();
        int readyChannels = readiness.poll();
        runQueuedTasks();
        for (Timer timer;
                !shutdown.isAboutToDropTimers() && (timer = timers.pollDue(now, timersSetEarlier)) != null; ) {
            Timer due = timer;
            runTask(() -> timers.fire(due));
        }
        for (; readyChannels > 0; readyChannels--) {
            runTask(readiness.takeReady());
        }
        reminders.runDue();
    }

    /** Tasks that these add wait for the next turn, so they can't starve the timers. */
    void runQueuedTasks() {
        microtasksWait = turnOwed || !microtasks.drain(this);
        turnOwed = false;
        for (long queued = inbox.size(); queued > 0; queued--) {
            runTask(inbox.take());
        }
    }

    void runGuarded(Runnable task) {
        try {
            task.run();
        } catch (Throwable error) {
            report(error);
        }
        clearInterrupt();
        microtasks.countProgress();
    }

    private void runTask(Runnable task) {
        runGuarded(task);
        if (!microtasksWait && !microtasks.drain(this)) {
            microtasksWait = true;
            turnOwed = true;
        }
    }

    /** Sleeps until there is something to do, or moves a virtual clock on (O5). */
    void idle(long limitNanos) {
        boolean held = holds.any(); // before the queue: work sends its outcome, and then lets go
        if (!microtasks.isDrained() || readiness.hasReady()) {
            return;
        }
        long queued = inbox.size();
        if (queued > 0) {
            inbox.letASenderGetAhead(queued);
            return;
        }
        long untilTimer = clock.until(timers.nextDeadline());
        if (clock.isVirtual() && !timers.isEmpty()) {
            if (readiness.size() > 0 && readiness.poll() > 0) {
                return;
            }
            if (!held || untilTimer <= 0) {
                clock.jumpTo(timers.nextDeadline());
                return;
            }
            untilTimer = Clock.NEVER;
        }
        long nanos = Math.min(Math.min(untilTimer, reminders.nanosUntilNext()), limitNanos);
        if (nanos > 0) {
            sleeper.sleep(nanos);
            watchdog.rouse();
        }
    }

    /** A flag left set would fail the next handler's I/O, and keep the idle loop from sleeping. */
    static void clearInterrupt() {
        Thread.interrupted();
    }

    public boolean inLoop() {
        return turn.isMine();
    }

    /** Queues a user's task, within the limits of L2 and L3. */
    public void execute(Runnable task) {
        if (inbox.holdsAtLeast(maxQueuedTasks)) {
            throw new RejectedExecutionException("Event loop " + name() + " already has " + maxQueuedTasks
                    + " tasks queued. Send them more slowly, or raise EventLoop.builder().maxQueuedTasks(...).");
        }
        if (shutdown.refusesTasks() || !offerForUser(task)) {
            throw closedError();
        }
    }

    /** Cleanup may still set timers while the loop closes; other threads may not. */
    public void requireOpen() {
        if (shutdown.refusesTasks() && !inLoop()) {
            throw closedError();
        }
    }

    RejectedExecutionException closedError() {
        return new RejectedExecutionException(
                "Event loop " + name() + " is closed. Send work before close(), or use another loop.");
    }

    /** Queues a task of the library's own, past any limit. False if the loop has stopped. */
    boolean offer(Runnable task) {
        boolean queued = inbox.offer(task);
        sleeper.wake();
        return queued;
    }

    /** Like {@link #offer}, for new work. False once the loop has begun to cancel its work. */
    boolean offerForUser(Runnable task) {
        boolean queued = inbox.offer(task, true);
        sleeper.wake();
        return queued;
    }

    /** Queues a job: as a microtask on the loop, and from elsewhere through a task. Never refuses. */
    public void schedule(Job job) {
        if (inLoop()) {
            microtasks.add(job);
        } else {
            post(job);
        }
    }

    /** The task only queues the job, so that it can't overtake microtasks that O3 has kept waiting (T4). */
    void post(Job job) {
        if (!offer(() -> microtasks.add(job))) {
            shutdown.adopt(job);
        }
    }

    /** Like {@link #schedule}, but the job lets the microtasks drain first, those that they add included. */
    public void scheduleAfterMicrotasks(Job job) {
        if (inLoop()) {
            microtasks.addAfterDrain(job);
        } else {
            post(job);
        }
    }

    /** On the loop. Ticks that do nothing can be skipped while this holds, as nobody could see them. */
    public boolean hasNoMicrotasks() {
        return microtasks.isEmpty();
    }

    boolean isAsleep() {
        return sleeper.isAsleep();
    }

    void nudge() {
        sleeper.nudge();
    }

    boolean watchesPendingWork() {
        return clock.isVirtual() || shutdown.isRequested();
    }

    /** Work in flight elsewhere. Virtual time stands still for it, and a graceful close waits for it. */
    public Pending holds() {
        return holds;
    }

    /** Cleanup under way, for which every close waits (L1). */
    public Pending cleanups() {
        return cleanups;
    }

    public Readiness readiness() {
        return readiness;
    }

    public Reminders reminders() {
        return reminders;
    }

    public void report(Throwable error) {
        errors.report(error);
    }

    public void setErrorHandler(Consumer<Throwable> handler) {
        errors.setHandler(handler);
    }

    public String name() {
        return thread.getName();
    }

    public long nanoTime() {
        return clock.nanoTime();
    }

    public int queuedTasks() {
        return (int) Math.min(Integer.MAX_VALUE, inbox.size());
    }

    public int liveTimers() {
        return timers.size();
    }

    public int channelWaits() {
        return readiness.size();
    }

    public int suspendedBodies() {
        return bodies.suspended();
    }

    /** On the loop: whether it has begun to cancel its work (L1). */
    public boolean isCancellingWork() {
        return shutdown.isCancellingWork();
    }

    public void beginClosing() {
        shutdown.request(0);
    }

    /** Closes once no work is pending or the grace is over. True if it waited for that, and nothing was cut short. */
    public boolean close(long graceNanos) {
        if (this == shared) {
            return true;
        }
        shutdown.request(graceNanos);
        if (inLoop() || watchdog.isCurrentThread()) {
            return false;
        }
        Threads.join(thread);
        watchdog.join();
        return !shutdown.cutWorkShort();
    }
}
