package dev.thenable.loop.internal.body;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.ThreadState;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread from outside the library, such as JUnit's, that runs code as a body (K2). The body's own thread is its host:
 * it passes the baton on to the guest, and suspends in its place. So the loop never waits for a guest that has left.
 */
public final class GuestThread {
    private enum State {
        WAITING,
        RUNNING,
        DISMISSED
    }

    final Thread thread = Thread.currentThread();

    private final @Nullable ThreadState outside = ThreadState.current();
    private final AtomicReference<State> state = new AtomicReference<>(State.WAITING);
    private final Runnable onInterrupt;
    private volatile @Nullable BodyThread host;

    /** What the host is to do before the guest goes on. Passing the baton publishes it. */
    private @Nullable Runnable errand;

    /** On the guest. The callback runs there too, in place of an interrupt that comes while it waits for its turn. */
    public GuestThread(Runnable onInterrupt) {
        this.onInterrupt = onInterrupt;
    }

    /** On the body's own thread. Returns when the guest has left or has been dismissed. */
    public void beHostedBy(BodyThread body) {
        host = body;
        body.guest = this;
        while (state.compareAndSet(State.WAITING, State.RUNNING)) {
            body.baton().passTo(thread);
            body.baton().awaitReturn();
            Runnable next = errand;
            if (next == null) {
                break;
            }
            errand = null;
            next.run();
        }
        body.guest = null;
    }

    /** On the guest, which is the body from when this returns until {@link #leave}. */
    public void enter() {
        while (true) {
            if (Thread.interrupted()) {
                onInterrupt.run();
            }
            BodyThread body = host;
            if (body != null && body.baton().isMine()) {
                ThreadState.setCurrent(body.state());
                return;
            }
            if (isDismissed()) {
                throw new AssertionError("The event loop is stuck, so this thread has stopped waiting for it.");
            }
            LockSupport.park(this);
        }
    }

    /** On the guest. */
    public void leave() {
        if (state.get() == State.RUNNING) {
            returnBaton();
        }
    }

    /** On the guest. */
    void runOnHost(Runnable task) {
        errand = task;
        state.set(State.WAITING);
        returnBaton();
        enter();
    }

    private void returnBaton() {
        ThreadState.setCurrent(outside);
        present(host).takeBaton();
    }

    /** Any thread. A guest that is waiting for its turn gets an error, and is on no loop from then on. */
    public void dismiss() {
        if (state.compareAndSet(State.WAITING, State.DISMISSED)) {
            LockSupport.unpark(thread);
        }
    }

    /** Any thread. */
    public boolean isDismissed() {
        return state.get() == State.DISMISSED;
    }

    /** Any thread. Interrupts the guest's code, or a body that it is starting. Leaves a suspended guest alone. */
    public void interrupt() {
        Thread running = switch (state.get()) {
            case WAITING -> null;
            case RUNNING -> present(host).baton().holder();
            case DISMISSED -> thread;
        };
        if (running != null) {
            running.interrupt();
        }
    }
}
