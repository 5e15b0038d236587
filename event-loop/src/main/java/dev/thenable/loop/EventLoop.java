package dev.thenable.loop;

import static dev.thenable.loop.internal.support.Arguments.nanos;
import static dev.thenable.loop.internal.support.Arguments.positive;
import static dev.thenable.loop.internal.support.Arguments.positiveNanos;
import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Dump;
import dev.thenable.loop.internal.core.Facade;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.core.Settings;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.loop.internal.timer.Timer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks, microtasks, timers and promise handlers one at a time, in JavaScript's order. State used from one loop
 * needs no lock (T1). Every method may be called from any thread (T3).
 */
public final class EventLoop implements Executor, AutoCloseable {
    private static final AtomicInteger unnamedLoops = new AtomicInteger();

    static {
        Facade.provide(new Facade() {
            @Override
            protected Loop unwrap(Executor eventLoop) {
                return ((EventLoop) eventLoop).loop;
            }

            @Override
            protected RuntimeException stalled(String message) {
                return new LoopStalledException(message);
            }
        });
    }

    private final Loop loop;

    private EventLoop(Loop loop) {
        this.loop = loop;
    }

    private static EventLoop of(Loop loop) {
        return (EventLoop) loop.facade(EventLoop::new);
    }

    /** {@return a new, running loop, which keeps the JVM alive until it is closed} */
    public static EventLoop create() {
        return builder().build();
    }

    /** {@return a builder for a loop with other settings than the default ones} */
    public static Builder builder() {
        return new Builder();
    }

    /** {@return the process-wide loop: started on first use, a daemon, and left running by {@link #close()}} */
    public static EventLoop shared() {
        return of(Loop.shared());
    }

    /** {@return the loop whose code is running on this thread, else {@link #shared()}} */
    public static EventLoop current() {
        return of(Loop.current());
    }

    /** {@return whether the caller is a task, handler or async body of this loop} */
    public boolean inLoop() {
        return loop.inLoop();
    }

    /**
     * Queues a task, like JavaScript's {@code setImmediate}. Tasks run first in, first out (O1).
     *
     * @throws RejectedExecutionException if the loop is closed (L2) or its queue is full (L3)
     */
    @Override
    public void execute(Runnable task) {
        StackRoom.require();
        loop.execute(Context.bind(required(task, "task")));
    }

    /** Queues a job to run before the next task. From another thread it is queued as a task, by {@link #execute}. */
    public void queueMicrotask(Runnable job) {
        Runnable bound = Context.bind(required(job, "job"));
        if (!inLoop()) {
            loop.execute(bound);
            return;
        }
        loop.schedule(new Job() {
            @Override
            public @Nullable Job run(Loop here) {
                bound.run();
                return null;
            }

            @Override
            public @Nullable Job runOrphaned(Loop shared) {
                return null; // only a runaway chain outlasts its loop, and must end with it
            }
        });
    }

    /**
     * Runs a task once, no sooner than the delay (O4). A negative delay counts as zero.
     *
     * @throws RejectedExecutionException if the loop is closed
     */
    public Handle setTimeout(Duration delay, Runnable task) {
        return startTimer(nanos(delay, "delay"), 0, false, task);
    }

    /**
     * Like {@link #setTimeout}, for a task that is not worth waiting for, such as the expiry of a cache entry: {@link
     * #closeGracefully} neither waits for it nor counts it as cut short.
     *
     * @return what cancels the timer
     * @throws RejectedExecutionException if the loop is closed
     */
    public Handle setDaemonTimeout(Duration delay, Runnable task) {
        return startTimer(nanos(delay, "delay"), 0, true, task);
    }

    /**
     * Runs a task every period, until cancelled. Beats that the loop was too busy for are skipped (O4).
     *
     * @throws IllegalArgumentException if the period is not above zero
     * @throws RejectedExecutionException if the loop is closed
     */
    public Handle setInterval(Duration period, Runnable task) {
        long nanos = positiveNanos(period, "period");
        return startTimer(nanos, nanos, false, task);
    }

    private Handle startTimer(long delayNanos, long periodNanos, boolean daemon, Runnable task) {
        Runnable bound = Context.bind(required(task, "task"));
        StackRoom.require();
        loop.requireOpen();
        Timer timer = new Timer(loop.timers(), periodNanos) {
            @Override
            protected void fire() {
                bound.run();
            }

            @Override
            protected boolean isDaemon() {
                return daemon;
            }

            @Override
            protected String describe() {
                return (periodNanos == 0 ? "timer for " : "interval for ")
                        + task.getClass().getName();
            }
        };
        timer.start(delayNanos);
        return timer::cancel;
    }

    /**
     * Runs a task once, when a non-blocking channel is ready, or when the channel or the loop closes. Readiness is a
     * hint, so the task tries its call and waits again if need be. A closed channel is noticed within half a second.
     *
     * <p>The JDK keeps a closed channel's descriptor until the selectors that know it have run again. Asking to accept on
     * a closed channel makes this loop let go of it before the call returns, from any thread, which frees its port.
     *
     * @param selectionOp one or more of the {@code OP_} constants of {@link SelectionKey}
     * @throws IllegalArgumentException if the channel is blocking, or does not support the operation
     * @throws RejectedExecutionException if the loop is closed, or the caller is a task that runs because it closes
     */
    public Handle whenReady(SelectableChannel channel, int selectionOp, Runnable task) {
        StackRoom.require();
        return loop.channels().start(required(channel, "channel"), selectionOp, Context.bind(required(task, "task")))
                ::cancel;
    }

    /**
     * Says that work for this loop is in flight elsewhere, until the handle is cancelled. Virtual time stands still
     * meanwhile (O5), and {@link #closeGracefully} waits. Send the work's outcome first, and then cancel.
     */
    public Handle hold() {
        var held = new AtomicBoolean(true);
        loop.holds().begin();
        return () -> {
            boolean first = held.getAndSet(false);
            if (first) {
                loop.holds().end();
            }
            return first;
        };
    }

    /** {@return the loop's clock: {@link System#nanoTime()}, or the virtual time, which starts at zero} */
    public long nanoTime() {
        return loop.nanoTime();
    }

    /**
     * Sets who gets the errors that nothing else can carry (E3, E4). By default they go to the {@link System.Logger}
     * named {@code dev.thenable}. The handler may be called from any thread.
     */
    public void setErrorHandler(Consumer<Throwable> handler) {
        loop.setErrorHandler(required(handler, "handler"));
    }

    /** {@return counts of what the loop has pending} */
    public LoopStats stats() {
        return new LoopStats(loop);
    }

    /**
     * {@return for people to read: each body with its stack, each timer and each channel wait} It works on a loop that
     * is stuck. On a busy one it is not an exact snapshot.
     */
    public String dump() {
        return this + " " + stats() + "\n" + Dump.of(loop);
    }

    /**
     * Lets pending work finish for up to {@code grace} of real time, and then closes as {@link #close()} does. Pending
     * work is tasks, one-shot timers, channel waits, bodies, cleanup, the current run of a {@code repeat},
     * and whatever {@linkplain #hold() holds} the loop; an interval or a daemon timeout is not. The loop takes new tasks
     * meanwhile, as that work may need to send some, so stop your intake first.
     *
     * <p>On the {@linkplain #shared() shared} loop it waits in the same way, and then leaves the loop and its work running.
     *
     * @return true if no work was left. Called on the loop or on its host's thread, it can't wait to find out, and
     *     returns false.
     */
    public boolean closeGracefully(Duration grace) {
        return loop.closeGracefully(nanos(grace, "grace"));
    }

    /**
     * Runs the queued tasks, drops the timers, cancels the loop's sleeps, channel waits and bodies, and gives their cleanup 5 seconds
     * (L1). Waits for all that, unless called on the loop, on its host's thread, or on a loop that this one is waiting
     * to close. A host is never shut down, and one that begins no turn for a second is not waited for.
     */
    @Override
    public void close() {
        loop.close();
    }

    void beginClosing() {
        loop.beginClosing();
    }

    @Override
    public String toString() {
        return "EventLoop[" + loop.name() + "]";
    }

    /** The settings of a new loop. */
    public static final class Builder {
        private @Nullable String name;
        private @Nullable Executor host;
        private boolean virtualTime;
        private int maxQueuedTasks = Settings.DEFAULT_MAX_QUEUED_TASKS;
        private long stallNanos = Settings.DEFAULT_STALL_NANOS;

        private Builder() {}

        /** Names the loop and its threads. */
        public Builder name(String name) {
            this.name = required(name, "name");
            return this;
        }

        /**
         * Gives the loop no thread, and runs it on an executor that you have already: a Netty or Vert.x event loop,
         * Swing's event thread, or a pool that thousands of loops share.
         *
         * <pre>{@code
         * EventLoop ui = EventLoop.builder().host(SwingUtilities::invokeLater).build();
         * Promise.startOn(ui, () -> loadUser(7).thenAccept(user -> label.setText(user.name())));
         * }</pre>
         *
         * <ul>
         *   <li>The loop runs as short tasks of the host, one at a time even on a pool, and gives it nothing to do when
         *       idle. Handlers and threadless bodies run on the host's thread. A body with a thread runs while the
         *       host's waits.
         *   <li>The host's other tasks are not on the loop. Enter it with {@link EventLoop#execute}, {@code
         *       Promise.startOn} or {@code async(loop, ...)}.
         *   <li>If the host refuses a task, or terminates with one queued, the loop closes on a thread of the library.
         *       So a host must not have a bounded queue that can fill.
         *   <li>On a host that runs tasks in the caller, those three ways in do so too, unless called from a loop. All
         *       else runs on threads of the library, since settling a promise never runs its handlers.
         *   <li>The loop does not keep the JVM alive, and closing it never shuts the host down.
         * </ul>
         *
         * @return this builder
         */
        public Builder host(Executor host) {
            this.host = required(host, "host");
            return this;
        }

        /** For tests: the clock jumps to the next timer when nothing is ready and nothing holds the loop (O5). */
        public Builder virtualTime() {
            this.virtualTime = true;
            return this;
        }

        /** Sets how long code may hold the loop, in real time, before it is reported (E5). The default is 1 second. */
        public Builder stallThreshold(Duration threshold) {
            this.stallNanos = positiveNanos(threshold, "stallThreshold");
            return this;
        }

        /** Sets how many tasks may wait before {@link #execute} refuses more (L3). The default is 4 million. */
        public Builder maxQueuedTasks(int max) {
            this.maxQueuedTasks = positive(max, "maxQueuedTasks");
            return this;
        }

        /**
         * {@return a new, running loop} Unless it has a host, it keeps the JVM alive until it is closed.
         *
         * @throws IllegalStateException if it was given both a host and virtual time
         */
        public EventLoop build() {
            if (host != null && virtualTime) {
                throw new IllegalStateException("A hosted loop can't have virtual time, since it can't tell when its"
                        + " host is idle. Leave out host(...) or virtualTime().");
            }
            String loopName = name != null ? name : "thenable-loop-" + unnamedLoops.incrementAndGet();
            return of(Loop.start(new Settings(loopName, virtualTime, maxQueuedTasks, stallNanos, host)));
        }
    }
}
