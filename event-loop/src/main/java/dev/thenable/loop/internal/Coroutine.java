package dev.thenable.loop.internal;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Code on a thread of its own that runs only while it has its loop's turn (A1). Touched on the loop only. */
public final class Coroutine {
    private static final int MAX_PLATFORM_THREADS = 10_000;
    private static final AtomicInteger platformThreads = new AtomicInteger();
    private static final ThreadLocal<@Nullable Coroutine> CURRENT = new ThreadLocal<>();

    /** What a coroutine runs. */
    public interface Routine {
        /** Runs on the coroutine's thread, and does not throw. */
        void runRoutine();

        /** Whether cleanup that is under way waits for it, so that closing must let it run on (C4). */
        boolean servesCleanup();

        /** The loop is closing: start to unwind (L1). */
        void loopClosing();

        /** The time to unwind is over. The coroutine is resumed next, and must not suspend again. */
        void abandon();
    }

    private final Loop loop;
    private final Routine routine;
    final Thread thread;

    /** Its neighbours among the loop's {@link Bodies}. */
    @Nullable
    Coroutine older;

    @Nullable
    Coroutine newer;

    /** The thread that waits inside {@link #start} for the first suspension. */
    private @Nullable Thread starter;

    public Coroutine(Loop loop, Routine routine, @Nullable ClassLoader classLoader) {
        this.loop = loop;
        this.routine = routine;
        this.thread = Threads.forBody(loop.bodies.threadName, this::runOnOwnThread);
        thread.setContextClassLoader(classLoader);
    }

    /** The coroutine whose thread this is. */
    public static @Nullable Coroutine current() {
        return CURRENT.get();
    }

    Loop loop() {
        return loop;
    }

    public Routine routine() {
        return routine;
    }

    /** Runs the routine up to its first suspension. Throws if it can have no thread. */
    public void start() {
        reserveThread();
        starter = Thread.currentThread();
        loop.bodies.add(this);
        try {
            loop.turn.passToNew(thread);
        } catch (Throwable noThread) {
            retire();
            throw noThread;
        }
        loop.turn.awaitReturn();
    }

    /** From a job on the loop's thread. Returns when the turn is back there. */
    public void resume() {
        loop.turn.passTo(thread);
        loop.turn.awaitReturn();
    }

    /** Whether a resumption queued now would be the very next thing to run, so that nobody could see it skipped. */
    public boolean maySkipSuspension() {
        return starter == null && loop.microtasks.isEmpty() && loop.microtasks.spend();
    }

    /** The loop has stopped waiting for its bodies, and would never resume this one (L1). */
    public boolean isAbandoned() {
        return loop.bodies.areAbandoned();
    }

    /** Gives up the turn until a job resumes this coroutine. */
    public void suspend() {
        Thread next = nextHolder();
        if (next != thread) {
            loop.bodies.countSuspended(1);
            passTurn(next);
            loop.turn.awaitReturn();
            loop.bodies.countSuspended(-1);
        }
    }

    /** Gives up the turn and never takes it again: the end of code that refuses to unwind. */
    public void freeze() {
        loop.bodies.forget(this);
        passTurn(nextHolder());
        loop.turn.awaitReturn();
    }

    private void runOnOwnThread() {
        try {
            CURRENT.set(this);
            routine.runRoutine();
        } finally {
            retire();
            passTurn(nextHolder());
        }
    }

    /** The starter, else the coroutine that the next job would resume, else null for the loop's own thread. */
    private @Nullable Thread nextHolder() {
        Thread waiting = starter;
        if (waiting != null) {
            starter = null;
            return waiting;
        }
        Job job = loop.microtasks.peek();
        Coroutine next = job == null ? null : job.resumes();
        if (next == null || loop.bodies.areAbandoned() || !loop.microtasks.spend()) {
            return null;
        }
        loop.microtasks.poll();
        return next.thread;
    }

    private void passTurn(@Nullable Thread next) {
        if (next == null) {
            loop.turn.passToLoop();
        } else {
            loop.turn.passTo(next);
        }
    }

    private static void reserveThread() {
        if (!Threads.bodiesAreVirtual() && platformThreads.incrementAndGet() > MAX_PLATFORM_THREADS) {
            platformThreads.decrementAndGet();
            throw new RejectedExecutionException("10,000 async bodies are alive, the limit while each needs a platform"
                    + " thread. Run on Java 21 or later, or bound them with Promise.mapConcurrent.");
        }
    }

    private void retire() {
        loop.bodies.remove(this);
        if (!Threads.bodiesAreVirtual()) {
            platformThreads.decrementAndGet();
        }
    }
}
