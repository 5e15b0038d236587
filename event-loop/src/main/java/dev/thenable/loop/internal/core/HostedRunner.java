package dev.thenable.loop.internal.core;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.HeapRoom;
import dev.thenable.loop.internal.support.Threads;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs a loop's turns as tasks of somebody else's executor, one at a time (H1 to H5). */
final class HostedRunner implements Runner {
    /** A closer whose last turn has not begun by then may itself be keeping the host from it (H4). */
    private static final long CLOSER_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long CLOSER_LOOK_MILLIS = 50;

    /** The last turn that this thread gave up waiting for. While that has not begun, nor will another of its host. */
    private static final ThreadLocal<@Nullable WeakReference<Request>> UNSERVED = new ThreadLocal<>();

    private enum Rest {
        IDLE,
        RUNNING,
        ENDED
    }

    /**
     * Any thread changes this, by compare-and-set. Entering RUNNING acquires what the last turn wrote (T1).
     *
     * <pre>
     *  IDLE -- work arrives --&gt; a Request -- the host runs it --&gt; RUNNING --&gt; ENDED
     *   ^                          ^------------- more to do ---------|
     *   '---------------------------------------- nothing to do ------'
     * </pre>
     *
     * The loop sets IDLE and then looks for work; a sender adds work and then looks for IDLE. So one sees the other.
     */
    private final AtomicReference<Object> state = new AtomicReference<>(Rest.IDLE);

    private final Loop loop;
    private final Turns turns;
    private final StallCheck stalls;
    private final Alarm alarm = new Alarm(this::nudge);
    private final AtomicBoolean watched = new AtomicBoolean();
    private final CountDownLatch ended = new CountDownLatch(1);

    /** The stand-ins, once the host has refused. */
    private volatile Executor host;

    private volatile @Nullable Thread lastHostThread;
    private volatile boolean nudged;

    HostedRunner(Loop loop, Executor host, Turns turns, StallCheck stalls) {
        this.loop = loop;
        this.host = host;
        this.turns = turns;
        this.stalls = stalls;
    }

    @Override
    public void start() {}

    @Override
    public boolean offer(Runnable task, Sender sender) {
        Revocable revocable = state.get() == Rest.IDLE ? new Revocable(task) : null;
        boolean queued = loop.enqueue(revocable != null ? revocable : task, sender);
        Request request = claimTurn();
        if (request != null && !request.submit(sender == Sender.EXECUTE && Loop.here() == null)) {
            queued &= revocable == null || !revocable.revoke();
            closeWithoutHost(request);
        }
        return queued;
    }

    @Override
    public void nudge() {
        nudged = true;
        Request request = claimTurn();
        if (request != null && !request.submit(false)) {
            closeWithoutHost(request);
        }
    }

    private @Nullable Request claimTurn() {
        if (state.get() != Rest.IDLE) {
            return null;
        }
        Request request = new Request();
        if (!state.compareAndSet(Rest.IDLE, request)) {
            return null;
        }
        if (!watched.get() && watched.compareAndSet(false, true)) {
            watchLater();
        }
        return request;
    }

    /** Bodies must still unwind somewhere, so the stand-ins run the turns that closing takes (H5). */
    private void closeWithoutHost(Request unserved) {
        Request replacement = new Request();
        if (state.compareAndSet(unserved, replacement)) {
            host = HostServices.STAND_INS;
            loop.closeForLostHost();
            HostServices.STAND_INS.execute(replacement);
        }
    }

    /** A loop, and not recursion, for a host that runs its tasks inside {@code execute}. */
    private void serve(Request first) {
        for (Request request = first; request != null && state.compareAndSet(request, Rest.RUNNING); ) {
            request = next(runTurn());
            if (request != null && !request.offerToHost(false)) {
                closeWithoutHost(request);
                return;
            }
            request = request != null && request.cameBack ? request : null;
        }
    }

    /** Returns how long the loop may rest. */
    private long runTurn() {
        ThreadState outer = ThreadState.current();
        boolean interrupted = Thread.interrupted(); // the host's, and none of the loop's business
        ThreadState.setCurrent(new OnLoop(loop, null));
        loop.baton.attach(Thread.currentThread());
        try {
            turns.runTurn();
            nudged = false;
            loop.life.advance();
            return turns.nanosUntilWork();
        } catch (Throwable error) {
            loop.report(error); // such as running out of memory between two pieces of user code
            return 0;
        } finally {
            loop.baton.detach();
            ThreadState.setCurrent(outer);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Leaves RUNNING. Returns the turn to ask for, if one is due now. */
    private @Nullable Request next(long restNanos) {
        if (loop.life.isClosed()) {
            alarm.clear();
            lastHostThread = null;
            state.set(Rest.ENDED);
            ended.countDown();
            return null;
        }
        if (restNanos <= 0) {
            Request request = new Request();
            state.set(request);
            return request;
        }
        alarm.setIn(restNanos);
        state.set(Rest.IDLE);
        return nudged || loop.queuedTasks() > 0 ? claimTurn() : null;
    }

    // Watching

    @SuppressWarnings("FutureReturnValueIgnored") // it ends by itself
    private void watchLater() {
        HostServices.WATCHDOG.schedule(this::watch, stalls.nanosBetweenSamples(), TimeUnit.NANOSECONDS);
    }

    private void watch() {
        HeapRoom.keepReserve();
        Object seen = state.get();
        closeIfDropped(seen);
        boolean resting = stalls.sample(seen != Rest.RUNNING);
        if (resting && seen == Rest.IDLE) {
            watched.set(false);
            if (state.get() == Rest.IDLE || !watched.compareAndSet(false, true)) {
                return;
            }
        }
        if (seen != Rest.ENDED) {
            watchLater();
        }
    }

    /** {@code shutdownNow} drops a queued turn without a word. */
    private void closeIfDropped(Object seen) {
        if (seen instanceof Request request && Threads.hasTerminated(host)) {
            closeWithoutHost(request);
        }
    }

    // Closing

    @Override
    public boolean awaitEnd() {
        if (Thread.currentThread() != lastHostThread && !isBehindUnservedTurn()) {
            CloseWaits.waitFor(loop, this::waitWhileServed);
        }
        return ended.getCount() == 0;
    }

    private boolean isBehindUnservedTurn() {
        WeakReference<Request> last = UNSERVED.get();
        Request unserved = last == null ? null : last.get();
        return unserved != null && unserved.isQueuedOn(host);
    }

    private void waitWhileServed() {
        boolean interrupted = false;
        Object last = Rest.RUNNING;
        for (long patience = Clock.NEVER; ended.getCount() > 0; ) {
            Object seen = state.get();
            closeIfDropped(seen);
            if (seen != last) {
                last = seen;
                patience = Clock.REAL.after(CLOSER_PATIENCE_NANOS);
            } else if (seen instanceof Request request && Clock.REAL.until(patience) <= 0) {
                UNSERVED.set(new WeakReference<>(request));
                break;
            }
            try {
                var unused = ended.await(CLOSER_LOOK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** One turn, as the host's task. */
    private final class Request implements Runnable {
        /** Set while this thread is inside the host's {@code execute}. No other thread can mistake it for itself. */
        private @Nullable Thread submitter;

        private boolean mayRunInCaller;

        /** The host ran it inside {@code execute}, where it did nothing. For the submitter only. */
        boolean cameBack;

        /** False if the host refused. */
        boolean submit(boolean mayRunInCaller) {
            boolean taken = offerToHost(mayRunInCaller);
            if (taken && cameBack) {
                HostServices.STAND_INS.execute(() -> {
                    if (!offerToHost(true)) {
                        closeWithoutHost(this);
                    }
                });
            }
            return taken;
        }

        boolean offerToHost(boolean mayRunInCaller) {
            this.mayRunInCaller = mayRunInCaller;
            cameBack = false;
            submitter = Thread.currentThread();
            try {
                host.execute(this);
                return true;
            } catch (RuntimeException refused) {
                return false;
            } finally {
                submitter = null;
            }
        }

        boolean isQueuedOn(Executor executor) {
            return state.get() == this && host == executor;
        }

        @Override
        public void run() {
            Thread me = Thread.currentThread();
            if (submitter == me && !mayRunInCaller) {
                cameBack = true;
                return;
            }
            if (submitter != me && lastHostThread != me) {
                lastHostThread = me;
            }
            serve(this);
        }
    }

    /** The task that asks for a turn is refused if the turn is. For whoever holds the state's claim. */
    private static final class Revocable implements Runnable {
        private @Nullable Runnable task;

        Revocable(Runnable task) {
            this.task = task;
        }

        boolean revoke() {
            boolean inTime = task != null;
            task = null;
            return inTime;
        }

        @Override
        public void run() {
            Runnable taken = task;
            if (revoke()) {
                present(taken).run();
            }
        }
    }
}
