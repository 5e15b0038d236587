package dev.thenable.loop.internal.body;

import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Fields;
import dev.thenable.loop.internal.support.Threads;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The thread of one body, which runs only while it has its loop's baton (A1). On the loop only, unless it says. */
public final class BodyThread {
    private static final int MAX_PLATFORM_THREADS = 10_000;
    private static final AtomicInteger platformThreads = new AtomicInteger();

    /** Before Java 24 a virtual thread that waits inside {@code synchronized} keeps its carrier. */
    private static final boolean STARTERS_KEEP_CARRIERS =
            Threads.bodiesAreVirtual() && Runtime.version().feature() < 24;

    private static final long FIRST_PATIENCE_NANOS = 20_000_000;
    private static final long LATER_PATIENCE_NANOS = 200_000;
    private static final VarHandle BEGUN =
            Fields.handle(MethodHandles.lookup(), BodyThread.class, "begun", boolean.class);

    private final BodyThreads group;
    private final ThreadState state;
    private final Runnable code;
    private final Runnable entry = this::runOnOwnThread;

    /** Any thread may read it. */
    private volatile Thread thread;

    /** A virtual thread and a platform thread may race to set this. The loser does nothing. */
    private volatile boolean begun;

    /** The first thread has been given the baton, so a second one may now race it. */
    private volatile boolean started;

    /** The thread that waits inside {@link #start} for the first suspension. */
    @Nullable
    Thread starter;

    /** The body that was starting when this one was started. */
    @Nullable
    BodyThread startedWithin;

    /** The thread that runs the code in place of its own, if any. Any thread may read it. */
    volatile @Nullable GuestThread guest;

    /** Only its own thread writes this. */
    private int suspensions;

    /** @param code does not throw */
    public BodyThread(BodyThreads group, ThreadState state, Runnable code, @Nullable ClassLoader classLoader) {
        this.group = group;
        this.state = state;
        this.code = code;
        this.thread = Threads.forBody(group.threadName(), entry);
        thread.setContextClassLoader(classLoader);
    }

    public ThreadState state() {
        return state;
    }

    public boolean is(Thread other) {
        return threadOfCode() == other;
    }

    private Thread threadOfCode() {
        GuestThread visitor = guest;
        return visitor == null ? thread : visitor.thread;
    }

    Baton baton() {
        return group.baton;
    }

    /** From its guest. */
    void takeBaton() {
        group.baton.passTo(thread);
    }

    /** Runs the code up to its first suspension. Throws if it can have no thread. */
    public void start() {
        reserveThread();
        Thread me = Thread.currentThread();
        beginStart();
        long patience = group.starvedLastTime ? LATER_PATIENCE_NANOS : FIRST_PATIENCE_NANOS;
        try {
            group.baton.passToNew(thread);
        } catch (Throwable noThread) {
            endStart();
            releaseThread();
            throw noThread;
        }
        started = true;
        if (STARTERS_KEEP_CARRIERS && !group.baton.isLoopThread(me)) {
            try {
                awaitBeginning(patience);
            } catch (StackOverflowError tooDeep) {
                // The baton has been passed, so this must not throw. The watchdog helps a body that is starved.
            }
        }
        group.baton.awaitReturn();
    }

    /** The starter may be keeping the very carrier that the new thread needs, as in {@code computeIfAbsent}. */
    private void awaitBeginning(long patienceNanos) {
        long deadline = Clock.REAL.after(patienceNanos);
        for (long left; !begun && (left = Clock.REAL.until(deadline)) > 0; ) {
            LockSupport.parkNanos(this, left);
        }
        offerPlatformThread();
    }

    /** Any thread. A body whose virtual thread has had no carrier has not begun, so another thread can still run it. */
    void offerPlatformThread() {
        if (started && !begun && Threads.bodiesAreVirtual()) {
            try {
                Thread rival = Threads.helper(group.threadName(), entry);
                rival.setContextClassLoader(thread.getContextClassLoader());
                rival.start();
            } catch (OutOfMemoryError noThread) {
                // The virtual thread may yet run, and the watchdog tries again.
            }
        }
    }

    /** From a job on the loop's thread. Returns when the baton is back there. */
    public void resume() {
        group.baton.passTo(thread);
        group.baton.awaitReturn();
    }

    /** From any code of the loop, which waits as a starter does: until the next suspension. */
    public void resumeInCaller() {
        beginStart();
        resume();
    }

    private void beginStart() {
        starter = Thread.currentThread();
        startedWithin = group.starting;
        group.starting = this;
    }

    /** Whether its starter still waits for the first suspension. */
    public boolean isStarting() {
        return starter != null;
    }

    /** Any thread. */
    public boolean isRunning() {
        return group.baton.holder() == threadOfCode();
    }

    /** Any thread. */
    public StackTraceElement[] stack() {
        return threadOfCode().getStackTrace();
    }

    /** Any thread. Empty if too many have been asked for lately. */
    public StackTraceElement[] stackForError() {
        return group.stackAllowance.tryTake() ? stack() : new StackTraceElement[0];
    }

    /** Any thread, for which it may lag. Tells one long wait from many short ones (K2). */
    public int suspensions() {
        return suspensions;
    }

    /** Gives up the baton until a job resumes this thread. */
    public void suspend() {
        GuestThread visitor = guest;
        if (visitor == null) {
            suspendOwnThread();
        } else {
            visitor.runOnHost(this::suspendOwnThread);
        }
    }

    private void suspendOwnThread() {
        suspensions++;
        Thread next = nextHolder();
        if (next != thread) {
            group.bodies.countSuspended(1);
            passBaton(next);
            group.baton.awaitReturn();
            group.bodies.countSuspended(-1);
        }
    }

    /** Gives up the baton and never takes it again: the end of code that refuses to unwind. */
    public void freeze() {
        GuestThread visitor = guest;
        if (visitor == null) {
            freezeOwnThread();
        } else {
            visitor.runOnHost(this::freezeOwnThread);
        }
    }

    private void freezeOwnThread() {
        passBaton(nextHolder());
        group.baton.awaitReturn();
    }

    private void runOnOwnThread() {
        if (!BEGUN.compareAndSet(this, false, true)) {
            return;
        }
        Thread me = Thread.currentThread();
        group.starvedLastTime = me != thread;
        if (me != thread) {
            thread = me;
            group.baton.takeOver();
        }
        try {
            ThreadState.setCurrent(state);
            code.run();
            me.setContextClassLoader(null); // the loop remembers its last threads, and must not pin their loader
            group.noteExiting(me);
        } finally {
            releaseThread();
            passBaton(nextHolder());
        }
    }

    /** The starter, else the thread that the next job would resume, else null for the loop's own. */
    private @Nullable Thread nextHolder() {
        Thread waiting = starter;
        if (waiting != null) {
            endStart();
            return waiting;
        }
        BodyThread next = group.bodies.areAbandoned() ? null : group.resumptions.takeNextIfResumption();
        return next == null ? null : next.thread;
    }

    private void endStart() {
        group.starting = startedWithin;
        startedWithin = null;
        starter = null;
    }

    private void passBaton(@Nullable Thread next) {
        if (next == null) {
            group.baton.passToLoop();
        } else {
            group.baton.passTo(next);
        }
    }

    private static void reserveThread() {
        if (!Threads.bodiesAreVirtual() && platformThreads.incrementAndGet() > MAX_PLATFORM_THREADS) {
            platformThreads.decrementAndGet();
            throw new RejectedExecutionException(
                    "10,000 async bodies are alive, the limit while each needs a platform"
                            + " thread. Make them @Threadless, run on Java 21 or later, or bound them with Promise.mapConcurrent.");
        }
    }

    private static void releaseThread() {
        if (!Threads.bodiesAreVirtual()) {
            platformThreads.decrementAndGet();
        }
    }
}
