package dev.thenable.loop.internal.core;

import static dev.thenable.loop.internal.support.Arguments.required;
import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.body.Baton;
import dev.thenable.loop.internal.body.Bodies;
import dev.thenable.loop.internal.body.BodyThreads;
import dev.thenable.loop.internal.channel.ChannelWaits;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.queue.Inbox;
import dev.thenable.loop.internal.queue.Mailbox;
import dev.thenable.loop.internal.report.ErrorReporter;
import dev.thenable.loop.internal.report.LaterChecks;
import dev.thenable.loop.internal.report.ReportTap;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.HeapRoom;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.loop.internal.support.Threads;
import dev.thenable.loop.internal.timer.Timers;
import dev.thenable.loop.internal.wait.Registry;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The loop behind an {@code EventLoop}: its parts, and the ways in. Methods are for any thread unless they say. */
public final class Loop implements Mailbox {
    private static final Drains SHARED_DRAINS = new Drains();
    private static volatile @Nullable Loop shared;

    /** Slots in the microtask queue at first. */
    private static final int ROOMY = 256;

    /** Likewise for a hosted loop, of which there may be very many. */
    private static final int COMPACT = 16;

    /** Tasks and jobs, after which a hosted loop lets its host's other work go on (H1). */
    private static final int STEPS_PER_HOST_TASK = 2048;

    final Baton baton = new Baton();
    final Lifecycle life;

    /** A hosted loop whose turn is running inside this one's, and which this one therefore waits for. */
    volatile @Nullable Loop guest;

    /** Set while a test moves the virtual clock by hand. */
    volatile @Nullable Pacer pacer;

    /** The state of the loop's own thread, while it has one. The watchdog reads it without a fence. */
    @Nullable
    OnLoop state;

    private final Settings settings;
    private final Clock clock;
    private final Inbox inbox;
    private final Microtasks microtasks;
    private final Timers timers;
    private final ChannelWaits channels;
    private final Bodies bodies = new Bodies();
    private final BodyThreads bodyThreads;
    private final Registry waits = new Registry(this, this::nudgeIfWatchingWork);
    private final Turns turns;

    private final ErrorReporter errors;
    private final ReportTap reportTap;
    private final LaterChecks laterChecks;
    private final Runner runner;
    private volatile @Nullable Executor facade;

    /** Set if the loop closed for want of its host. */
    private volatile @Nullable Throwable lostHost;

    private Loop(Settings settings, boolean isService) {
        Executor host = settings.host();
        this.settings = settings;
        this.clock = settings.virtualTime() ? Clock.virtual() : Clock.REAL;
        this.inbox = host == null ? Inbox.roomy() : Inbox.compact();
        this.microtasks = new Microtasks(host == null ? ROOMY : COMPACT);
        this.timers = new Timers(this, clock, waits);
        this.channels = new ChannelWaits(this, waits, host == null ? null : HostServices::channels);
        this.bodyThreads = new BodyThreads(settings.name(), host != null, baton, bodies, microtasks);
        this.errors = new ErrorReporter(settings.name());
        this.reportTap = new ReportTap(errors);
        this.laterChecks = new LaterChecks(errors, this::nudge, () -> shared().laterChecks);
        this.turns = new Turns(this, inbox, microtasks, clock, host == null ? Integer.MAX_VALUE : STEPS_PER_HOST_TASK);
        this.life = new Lifecycle(this, inbox, microtasks, turns);
        StallCheck stalls = new StallCheck(this, microtasks, settings.stallNanos());
        this.runner = host == null
                ? new LoopThread(this, inbox, turns, stalls, isService)
                : new HostedRunner(this, host, turns, stalls);
    }

    /** A loop on a daemon thread. Its selector is opened here, so that a failure reaches whoever needed it. */
    static Loop startSelecting(String name) throws IOException {
        Loop loop = new Loop(Settings.named(name), true);
        loop.channels.openSelector();
        return loop.started();
    }

    public static Loop start(Settings settings) {
        return new Loop(required(settings, "settings"), false).started();
    }

    private Loop started() {
        // These also load what any task needs, which a process that is out of memory or descriptors could not.
        StackRoom.require();
        var unused = Runner.Sender.values();
        Context.EMPTY.run(HeapRoom::keepReserve);
        runner.start();
        return this;
    }

    public static Loop shared() {
        Loop loop = shared;
        return loop != null ? loop : startShared();
    }

    public boolean isShared() {
        return this == shared;
    }

    private static synchronized Loop startShared() {
        Loop loop = shared;
        if (loop == null) {
            loop = new Loop(Settings.named("thenable-shared"), true).started();
            shared = loop;
            new WorkAtExit(loop.waits).install();
        }
        return loop;
    }

    /** The loop whose code this thread is running, if any. */
    public static @Nullable Loop here() {
        return ThreadState.current() instanceof OnLoop state ? state.loop : null;
    }

    /** The loop that takes code handed over on this thread (T2). */
    public static Loop current() {
        return currentIn(ThreadState.current());
    }

    /** Likewise, for a caller that has looked up its thread's state. */
    public static Loop currentIn(@Nullable ThreadState state) {
        return state instanceof OnLoop onLoop ? onLoop.loop : shared();
    }

    /** The loop behind an {@code EventLoop}. */
    public static Loop behind(Executor eventLoop) {
        return Facade.get().unwrap(required(eventLoop, "loop"));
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

    // Tasks

    @Override
    public boolean inLoop() {
        return baton.isMine();
    }

    /** Queues a user's task, unless the loop is closing or its queue is full. */
    public void execute(Runnable task) {
        if (inbox.holdsAtLeast(settings.maxQueuedTasks())) {
            throw new RejectedExecutionException("Event loop " + name() + " already has " + settings.maxQueuedTasks()
                    + " tasks queued. Send them more slowly, or raise EventLoop.builder().maxQueuedTasks(...).");
        }
        if (!(takesWorkFromCaller() && runner.offer(task, Runner.Sender.EXECUTE))) {
            life.noteRefusal();
            throw closedError();
        }
    }

    private boolean takesWorkFromCaller() {
        return life.takesTasks() || (!life.isClosed() && Context.owner().isCleanup());
    }

    @Override
    public void requireOpen() {
        if (!takesWorkFromCaller() && !inLoop()) {
            throw closedError();
        }
    }

    @Override
    public RejectedExecutionException closedError() {
        Throwable cause = lostHost;
        String why = cause != null
                ? " is closed, because its host has shut down. Close the loop first, and then shut the host down."
                : " is closed. Send work before close(), or use another loop.";
        return new RejectedExecutionException("Event loop " + name() + why, cause);
    }

    @Override
    public boolean offer(Runnable task) {
        return runner.offer(task, Runner.Sender.LIBRARY);
    }

    @Override
    public boolean offerNewWork(Runnable task) {
        boolean taken = runner.offer(task, Runner.Sender.NEW_WORK);
        if (!taken) {
            life.noteRefusal();
        }
        return taken;
    }

    boolean enqueue(Runnable task, Runner.Sender sender) {
        return inbox.offer(task, sender != Runner.Sender.LIBRARY)
                || (Context.owner().isCleanup() && inbox.offer(task));
    }

    // Microtasks

    /** Queues a job: as a microtask on the loop, and from elsewhere through a task. Never refuses. */
    public void schedule(Job job) {
        if (inLoop()) {
            microtasks.add(job);
        } else {
            post(job);
        }
    }

    /** The task only queues the job, so that it can't overtake microtasks that a long drain has left waiting. */
    public void post(Job job) {
        if (!offer(() -> microtasks.add(job))) {
            life.takeOrphan(job);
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

    /** On the loop. Whether a job queued now would run next, so that the caller may do its work in its place. */
    public boolean skipJob() {
        return microtasks.skipJob();
    }

    /** On the loop. Whether a source with an item ready should first let timers, channels and tasks run (O6). */
    public boolean owesTurn() {
        return turns.readyItems.isUsedUp();
    }

    // Parts

    public Timers timers() {
        return timers;
    }

    public ChannelWaits channels() {
        return channels;
    }

    public Bodies bodies() {
        return bodies;
    }

    public BodyThreads bodyThreads() {
        return bodyThreads;
    }

    public Registry waits() {
        return waits;
    }

    public LaterChecks laterChecks() {
        return laterChecks;
    }

    public void report(Throwable error) {
        errors.report(error);
    }

    public void report(Throwable error, @Nullable Context context) {
        errors.report(error, context);
    }

    public void setErrorHandler(Consumer<Throwable> handler) {
        reportTap.setHandler(handler);
    }

    public ReportTap reportTap() {
        return reportTap;
    }

    public Clock clock() {
        return clock;
    }

    /** With null, the virtual clock moves by itself again. */
    public void setPacer(@Nullable Pacer pacer) {
        this.pacer = pacer;
        nudge();
    }

    public String name() {
        return settings.name();
    }

    public long nanoTime() {
        return clock.nanoTime();
    }

    public int queuedTasks() {
        return (int) Math.min(Integer.MAX_VALUE, inbox.size());
    }

    public long tasksRun() {
        return inbox.taken();
    }

    public long busyNanos() {
        return runner.busyNanos();
    }

    public long lagNanos() {
        return Math.max(inbox.lagNanos(), timers.lagNanos());
    }

    // Closing

    /** Makes the loop look again at everything that decides whether, and how long, it rests. */
    void nudge() {
        runner.nudge();
    }

    private void nudgeIfWatchingWork() {
        if (clock.isVirtual() || life.watchesPendingWork()) {
            nudge();
        }
    }

    /** Whether closing has cancelled the loop's ordinary work (L1). */
    public boolean hasCancelledWork() {
        return life.hasCancelledWork();
    }

    /** Null unless some thread is waiting for this loop to run out of work and stay open. */
    @Nullable
    Drains drains() {
        return isShared() && SHARED_DRAINS.any() ? SHARED_DRAINS : null;
    }

    /** Whether a graceful close is waiting for a moment at which no work is pending. */
    public boolean isDraining() {
        return life.isDraining() || drains() != null;
    }

    /** Whether it runs on somebody else's executor, and still takes work. */
    public boolean isOpenOnHost() {
        return settings.host() != null && life.takesTasks();
    }

    /** Whether its end has been asked for, however far that has got. */
    public boolean isEnding() {
        return life.isEnding();
    }

    /** Whether its code runs on a thread that the executor would otherwise have for its tasks. */
    boolean occupies(Executor executor) {
        return executor == settings.host() || executor == facade;
    }

    boolean hostHasShutDown() {
        Loop hostLoop = settings.hostLoop();
        return hostLoop != null ? !hostLoop.life.takesTasks() : Threads.hasShutDown(present(settings.host()));
    }

    /** Whether it was told to close, and any grace is over. */
    boolean isDueToClose() {
        return !life.takesTasks() || life.nanosUntilDeadline() <= 0;
    }

    void closeWithoutHost(Throwable cause) {
        if (!isDueToClose()) {
            lostHost = cause;
        }
        beginClosing();
    }

    public void beginClosing() {
        life.requestEnd(0);
    }

    public void close() {
        if (!isShared()) {
            closeGracefully(0);
        }
    }

    /** Closes once no work is pending or the grace is over. True if it waited for that, and nothing was cut short. */
    public boolean closeGracefully(long graceNanos) {
        if (isShared()) {
            boolean drained = !inLoop() && SHARED_DRAINS.await(graceNanos, this::nudge);
            laterChecks().runEarlyIfJvmIsExiting();
            return drained;
        }
        life.requestEnd(graceNanos);
        return runner.awaitEnd() && !life.cutWorkShort();
    }
}
