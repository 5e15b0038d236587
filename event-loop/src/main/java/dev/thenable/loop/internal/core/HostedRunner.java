package dev.thenable.loop.internal.core;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.support.HeapRoom;
import dev.thenable.loop.internal.support.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs a loop's turns as tasks of somebody else's executor, one at a time. */
final class HostedRunner implements Runner {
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
    private final HostWatch watch;
    private final Alarm alarm = new Alarm(this::nudge);
    private final BusyTime busy = new BusyTime();

    /** The stand-ins, once the loop has to close without its host. */
    private volatile Executor host;

    private volatile @Nullable Thread lastHostThread;
    private volatile boolean nudged;

    HostedRunner(Loop loop, Executor host, Turns turns, StallCheck stalls) {
        this.loop = loop;
        this.host = host;
        this.turns = turns;
        this.watch = new HostWatch(this, stalls);
    }

    @Override
    public void start() {}

    @Override
    public boolean offer(Runnable task, Sender sender) {
        boolean refusable =
                sender != Sender.LIBRARY && isIdle() && !Context.owner().isCleanup();
        Revocable revocable = refusable ? new Revocable(task) : null;
        boolean queued = loop.enqueue(revocable != null ? revocable : task, sender);
        Request request = isIdle() ? claimTurn(new Request()) : null;
        if (request != null && !request.submit(sender == Sender.EXECUTE && Loop.here() == null)) {
            queued &= revocable == null || !loop.hostHasShutDown() || !revocable.revoke();
            afterRefusal(request);
        }
        return queued;
    }

    @Override
    public void nudge() {
        nudged = true;
        Request request = isIdle() ? claimTurn(new Request()) : null;
        if (request != null) {
            ask(request);
        } else {
            askAgainIfDue();
        }
    }

    private @Nullable Request claimTurn(Request request) {
        if (!state.compareAndSet(Rest.IDLE, request)) {
            return null;
        }
        watch.begin();
        return request;
    }

    private void ask(Request request) {
        if (!request.submit(false)) {
            afterRefusal(request);
        }
    }

    /** A plain executor can't say that it has shut down, so a loop that is told to close waits for no host (H5). */
    private void afterRefusal(Request refused) {
        Throwable refusal = present(refused.refusal);
        HeapRoom.makeRoomFor(refusal);
        long pauseNanos = refused.backoff.pause(refusal);
        try {
            if (host != HostServices.STAND_INS && (loop.hostHasShutDown() || loop.isDueToClose())) {
                closeWithoutHost(refused, refusal);
            } else {
                alarm.setIn(pauseNanos);
            }
        } catch (OutOfMemoryError noRoomOrThread) {
            // The watch finds that the pause is over, and asks again.
        }
    }

    private void askAgainIfDue() {
        Request refused = queuedTurn();
        if (refused != null && refused.backoff.isPausing() && refused.backoff.endPause(loop.isDueToClose())) {
            ask(refused);
        }
    }

    /** On the watchdog's thread, since it runs the error handler. */
    void reportRefusalOlderThan(long nanos) {
        Request queued = queuedTurn();
        Throwable refusal = queued == null ? null : queued.backoff.takeRefusalOlderThan(nanos);
        if (refusal != null) {
            String message = "The host of event loop " + loop.name() + " has refused to run it for over "
                    + TimeUnit.NANOSECONDS.toMillis(nanos) + " ms. The loop keeps its work, and goes on asking."
                    + " Give the host more room, or close the loop if the host is gone for good.";
            loop.report(new RejectedExecutionException(message, refusal), null);
        }
    }

    /** Whoever holds the state must hand it on, or no turn would ever run again. So this waits for room. */
    private Request newRequestPatiently() {
        while (true) {
            try {
                return new Request();
            } catch (OutOfMemoryError full) {
                HeapRoom.makeRoomFor(full);
            }
        }
    }

    /** Bodies must still unwind somewhere, so the stand-ins run the turns that closing takes (H5). */
    private void closeWithoutHost(Request unserved, Throwable cause) {
        Request replacement = new Request();
        if (state.compareAndSet(unserved, replacement)) {
            host = HostServices.STAND_INS;
            loop.closeWithoutHost(cause);
            ask(replacement);
        }
    }

    /** A loop, and not recursion, for a host that runs its tasks inside {@code execute}. */
    private void serve(Request first) {
        for (Request request = first; state.compareAndSet(request, Rest.RUNNING); ) {
            request = next(tryTurn());
            if (request != null && !request.offerToHost(false)) {
                afterRefusal(request);
                return;
            }
            if (request == null || !request.cameBack) {
                return;
            }
            if (HostServices.onStandIn()) {
                if (!request.passToStandIn()) { // they are few, and other loops are waiting for them
                    afterRefusal(request);
                }
                return;
            }
        }
    }

    private long tryTurn() {
        try {
            return runTurn();
        } catch (OutOfMemoryError beforeItBegan) {
            return 0; // asking for the next turn waits for room
        }
    }

    /** Returns how long the loop may rest, and has set the alarm for then. */
    private long runTurn() {
        ThreadState outer = ThreadState.current();
        OnLoop inner = new OnLoop(loop, null);
        ThreadState.setCurrent(inner); // what takes memory comes first, while there is nothing to undo
        loop.state = inner;
        boolean interrupted = Thread.interrupted(); // the host's, and none of the loop's business
        Loop below = outer instanceof OnLoop onLoop ? onLoop.loop : null;
        if (below != null) {
            below.guest = loop;
        }
        loop.baton.attach(Thread.currentThread());
        busy.begin();
        try {
            turns.runTurn();
            nudged = false;
            loop.life.advance();
            long restNanos = turns.nanosUntilWork();
            if (loop.life.isClosed()) {
                alarm.clear();
            } else if (restNanos > 0) {
                alarm.setIn(restNanos);
            }
            return restNanos;
        } catch (Throwable error) {
            loop.report(error); // such as running out of memory between two pieces of user code
            return 0;
        } finally {
            loop.state = null;
            busy.end();
            loop.baton.detach();
            if (below != null) {
                below.guest = null;
            }
            ThreadState.setCurrent(outer);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Leaves RUNNING. Returns the turn to ask for, if one is needed now. */
    private @Nullable Request next(long restNanos) {
        if (loop.life.isClosed()) {
            lastHostThread = null;
            state.set(Rest.ENDED);
            synchronized (this) {
                notifyAll();
            }
            return null;
        }
        if (restNanos <= 0) {
            Request request = newRequestPatiently();
            state.set(request);
            return request;
        }
        state.set(Rest.IDLE);
        return nudged || loop.queuedTasks() > 0 ? claimTurn(newRequestPatiently()) : null;
    }

    boolean isIdle() {
        return state.get() == Rest.IDLE;
    }

    boolean isRunning() {
        return state.get() == Rest.RUNNING;
    }

    boolean hasEnded() {
        return state.get() == Rest.ENDED;
    }

    /** Returns after that time at the latest. A latch would make every idle loop larger. */
    @SuppressWarnings("WaitNotInLoop") // the caller has the loop
    synchronized void waitForEnd(long millis) throws InterruptedException {
        if (!hasEnded()) {
            wait(millis);
        }
    }

    /** The turn that the host has yet to begin, if any. */
    @Nullable
    Request queuedTurn() {
        return state.get() instanceof Request request ? request : null;
    }

    /** {@code shutdownNow} drops a queued turn without a word, and a full heap can keep the alarm from being set. */
    void rescueQueuedTurn() {
        Request queued = queuedTurn();
        if (queued != null && Threads.hasTerminated(host)) {
            closeWithoutHost(queued, new RejectedExecutionException("The host terminated with a turn queued."));
        } else {
            askAgainIfDue();
        }
    }

    @Override
    public long busyNanos() {
        return busy.nanos();
    }

    @Override
    public boolean awaitEnd() {
        if (!callerHoldsHost() && !HostServices.onWatchdog() && !HostedCloseWait.gaveUpOn(host)) {
            CloseCycles.waitFor(loop, () -> HostedCloseWait.waitWhileServed(this));
        }
        return hasEnded();
    }

    /** A body with a thread holds the host as a handler does, since its loop's thread waits for it (H2). */
    private boolean callerHoldsHost() {
        Thread hosts = lastHostThread;
        Loop caller = Loop.here();
        if (caller == null) {
            return Thread.currentThread() == hosts;
        }
        return caller.occupies(host) || (hosts != null && caller.baton.isLoopThread(hosts));
    }

    /** One turn, as the host's task. */
    final class Request implements Runnable {
        final Backoff backoff = new Backoff();

        /** Set while this thread is inside the host's {@code execute}. No other thread can mistake it for itself. */
        private @Nullable Thread submitter;

        private boolean mayRunInCaller;

        /** The host ran it inside {@code execute}, where it did nothing. For the submitter only. */
        boolean cameBack;

        /** What the host threw in place of taking it. */
        volatile @Nullable Throwable refusal;

        /** False if the host refused. */
        boolean submit(boolean mayRunInCaller) {
            return offerToHost(mayRunInCaller) && (!cameBack || passToStandIn());
        }

        boolean passToStandIn() {
            try {
                HostServices.STAND_INS.execute(this::offerFromStandIn);
                return true;
            } catch (OutOfMemoryError noRoomOrThread) {
                refusal = noRoomOrThread;
                return false;
            }
        }

        private void offerFromStandIn() {
            if (!offerToHost(true)) {
                afterRefusal(this);
            }
        }

        boolean offerToHost(boolean mayRunInCaller) {
            this.mayRunInCaller = mayRunInCaller;
            cameBack = false;
            submitter = Thread.currentThread();
            try {
                host.execute(this);
                return true;
            } catch (Throwable refused) { // an Error too: a pool that can't start a thread throws OutOfMemoryError
                refusal = refused;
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

    /** The task that asks for a turn is refused if the host has shut down. Running and revoking both take it, and one wins. */
    private static final class Revocable implements Runnable {
        private final AtomicReference<@Nullable Runnable> task;

        Revocable(Runnable task) {
            this.task = new AtomicReference<>(task);
        }

        boolean revoke() {
            return task.getAndSet(null) != null;
        }

        @Override
        public void run() {
            Runnable taken = task.getAndSet(null);
            if (taken != null) {
                taken.run();
            }
        }
    }
}
