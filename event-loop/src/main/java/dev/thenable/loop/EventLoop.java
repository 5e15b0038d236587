package dev.thenable.loop;

import static dev.thenable.loop.internal.support.Arguments.nanos;
import static dev.thenable.loop.internal.support.Arguments.positive;
import static dev.thenable.loop.internal.support.Arguments.positiveNanos;
import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Facade;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.core.Settings;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.loop.internal.timer.Timer;
import dev.thenable.loop.internal.wait.Wait;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks, microtasks, timers, promise handlers and async bodies one at a time, in JavaScript's order.
 *
 * <pre>{@code
 * EventLoop loop = EventLoop.create();
 * loop.execute(() -> {
 *     loop.execute(() -> System.out.println("third"));
 *     loop.queueMicrotask(() -> System.out.println("second"));
 *     System.out.println("first");
 * });
 * loop.closeGracefully(ofSeconds(1));
 * }</pre>
 *
 * <p><b>Threads.</b> Each piece of code runs until it returns or awaits, and sees every write of the pieces before it.
 * So state that only one loop uses needs no lock, and code on a loop must not block. Any thread may call any method. A
 * task runs on this loop, with the {@link AsyncLocal} values of the call that handed it over. It may not await: only an
 * async body may.
 *
 * <p><b>Order.</b> Tasks run in the order queued. After each, the microtasks, which include promise handlers, run until
 * none is left. A timer runs after the tasks that were queued before it fell due. Unlike in JavaScript, timers,
 * channels and tasks get a turn after 100,000 microtasks in a row, so a runaway chain cannot starve them.
 *
 * <p><b>Errors.</b> What a task throws goes to the {@linkplain #setErrorHandler error handler}, and the loop goes on. A
 * null argument to a method of this class or its builder throws {@link NullPointerException}.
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

    /**
     * {@return a new, running loop with the default settings} It has a thread of its own, which keeps the JVM alive
     * until the loop is {@linkplain #close() closed}.
     */
    public static EventLoop create() {
        return builder().build();
    }

    /** {@return a builder for a loop with other settings than the default ones} */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * {@return the process-wide loop, which runs the handlers that are registered outside any loop} It starts on first
     * use, does not keep the JVM alive, and is left running by {@link #close()}.
     */
    public static EventLoop shared() {
        return of(Loop.shared());
    }

    /**
     * {@return the loop whose code is running on this thread, or else the {@linkplain #shared() shared} one} A handler
     * that is registered here will run on it. The threads of {@code Promise.blocking} and {@code Promise.compute} are
     * outside any loop.
     */
    public static EventLoop current() {
        return of(Loop.current());
    }

    /** {@return whether the caller is a task, handler or async body of this loop} */
    public boolean inLoop() {
        return loop.inLoop();
    }

    /**
     * Queues a task, like JavaScript's {@code setImmediate}. Tasks run first in, first out. A queued task can't be
     * cancelled, and runs even if the loop is closed next. For its result or its error, use {@code Promise.startOn}
     * instead.
     *
     * <pre>{@code
     * loop.execute(() -> System.out.println(loop.inLoop())); // true
     * }</pre>
     *
     * @throws RejectedExecutionException if the loop is closed, if it is closing and the caller is not cleanup, or if
     *     its {@linkplain Builder#maxQueuedTasks queue is full}
     */
    @Override
    public void execute(Runnable task) {
        StackRoom.require();
        loop.execute(bind(required(task, "task")));
    }

    /** A promise may depend on the task, as a socket's does, so a wrapper that fails must not keep it from running. */
    private Runnable bind(Runnable task) {
        Context context = Context.capture();
        if (context == null) {
            return task;
        }
        return context.hasWrappers() ? () -> context.runWithoutFail(task, loop::report) : () -> context.run(task);
    }

    /**
     * Queues a job to run before the next task, after the microtasks and promise handlers that are queued already.
     * Called from outside this loop, it queues a task instead, as {@link #execute execute} does.
     *
     * @throws RejectedExecutionException if it is called from outside this loop, and {@code execute} would throw it
     */
    public void queueMicrotask(Runnable job) {
        Runnable bound = bind(required(job, "job"));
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
     * Runs a task once, after a delay. No timer fires early, and timers with the same deadline fire in the order set.
     * Closing the loop drops the timer. For a promise, use {@code Promise.sleep}.
     *
     * <pre>{@code
     * Handle warning = loop.setTimeout(ofSeconds(5), () -> System.out.println("This is taking long"));
     * download("https://example.com").andFinally(warning::cancel);
     * }</pre>
     *
     * @param delay by the {@linkplain #nanoTime() loop's clock}. A negative one counts as zero, and a huge one does not
     *     overflow.
     * @return what cancels the timer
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
     * Runs a task every period, until the handle is cancelled or the loop closes. Beats that the loop was too busy for
     * are skipped. It does not wait for work that the task starts: for runs that never overlap, use
     * {@code Promise.repeat}.
     *
     * @param period the time between beats, and before the first, by the {@linkplain #nanoTime() loop's clock}
     * @return what cancels the timer
     * @throws IllegalArgumentException if {@code period} is not above zero
     * @throws RejectedExecutionException if the loop is closed
     */
    public Handle setInterval(Duration period, Runnable task) {
        long nanos = positiveNanos(period, "period");
        return startTimer(nanos, nanos, false, task);
    }

    private Handle startTimer(long delayNanos, long periodNanos, boolean daemon, Runnable task) {
        Runnable bound = bind(required(task, "task"));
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
            protected String purpose() {
                return (periodNanos == 0 ? "timer for " : "interval for ")
                        + task.getClass().getName();
            }
        };
        timer.start(delayNanos);
        return timer::cancel;
    }

    /**
     * Runs a task once, when a non-blocking channel is ready, or when the channel or the loop closes. Readiness is a
     * hint, so the task tries its call and waits again if need be. A closed channel is noticed within half a second. A
     * closing loop runs these tasks together, and their microtasks afterwards. While a channel that it has waited on stays
     * open, the loop wakes four times a second, and its timers fire up to a millisecond later.
     *
     * <p>The JDK keeps a closed channel's descriptor until the selectors that know it have run again. Asking to accept on
     * a closed channel makes this loop let go of it before the call returns, from any thread, which frees its port.
     *
     * @param selectionOp one or more of the {@code OP_} constants of {@link SelectionKey}
     * @return what cancels the wait, and leaves the channel open
     * @throws IllegalArgumentException if the channel is blocking, or does not support the operation
     * @throws RejectedExecutionException if the loop is closed, or the caller is a task that runs because it closes
     * @throws java.io.UncheckedIOException if it is called on the loop, and no selector can be opened
     */
    public Handle whenReady(SelectableChannel channel, int selectionOp, Runnable task) {
        return loop.channels().start(required(channel, "channel"), selectionOp, bind(required(task, "task")))::cancel;
    }

    /**
     * Says that work for this loop is in flight elsewhere, until the handle is cancelled or the loop closes.
     * {@linkplain Builder#virtualTime() Virtual time} stands still meanwhile, and {@link #closeGracefully
     * closeGracefully} waits. {@code Promise.blocking}, {@code Promise.compute} and file work do this themselves, and
     * closing waits for a chain without it.
     *
     * <pre>{@code
     * Resolver<String> reply = Promise.resolver();
     * Handle held = loop.hold();
     * CompletableFuture.supplyAsync(() -> "pong").whenComplete((value, error) -> {
     *     reply.complete(value, error);
     *     held.cancel();
     * });
     * }</pre>
     *
     * @return what ends the hold. Send the work's outcome first, and then cancel it.
     */
    public Handle hold() {
        Wait hold = new Wait() {
            @Override
            protected void cutShort() {
                loop.waits().remove(this);
            }
        };
        loop.waits().add(hold, Wait.Kind.HOLD);
        return () -> loop.waits().remove(hold);
    }

    /**
     * {@return the loop's clock, in nanoseconds} It is {@link System#nanoTime()}, or the
     * {@linkplain Builder#virtualTime() virtual time}, which starts at zero.
     */
    public long nanoTime() {
        return loop.nanoTime();
    }

    /**
     * Sets who gets the errors that nothing else can carry, in place of the handler before. By default they go to the
     * {@link System.Logger} named {@code dev.thenable}. They include:
     *
     * <ul>
     *   <li>what a task, a timer, a cancel hook or an {@code onSettled} callback throws, as it is;
     *   <li>an {@code UnhandledRejectionException}, for a rejection that has no consumer after one real second, or when
     *       the loop closes or the JVM exits;
     *   <li>a {@link LoopStalledException}, for code that holds the loop too long;
     *   <li>an {@link IllegalStateException}, for cancelled work that has not ended after 5 real seconds.
     * </ul>
     *
     * <pre>{@code
     * loop.setErrorHandler(error -> System.getLogger("app").log(System.Logger.Level.ERROR, "Unhandled", error));
     * }</pre>
     *
     * @param handler may be called from any thread, with the {@link AsyncLocal} values of the code that failed. The
     *     loop goes on even if it throws.
     */
    public void setErrorHandler(Consumer<Throwable> handler) {
        loop.setErrorHandler(required(handler, "handler"));
    }

    /** {@return what the loop has pending, how busy it has been, and how far it is behind} */
    public LoopStats stats() {
        return new LoopStats(loop);
    }

    /**
     * {@return what the loop is waiting for, as text for people to read} It lists each async body and each piece of
     * {@code blocking} or {@code compute} work with its stack, each timer, each channel wait, and each pending
     * {@code named} promise with its age. It counts the chains that wait on foreign futures.
     *
     * <p>It works on a loop that is stuck. On a busy one it is not an exact snapshot. It shows {@code blocking} work
     * on a {@code ForkJoinPool} as {@code compute}.
     */
    public String dump() {
        return this + " " + stats() + "\n" + loop.waits().describe();
    }

    /**
     * Lets pending work finish for up to {@code grace} of real time, and then closes as {@link #close()} does. Pending
     * work is tasks, one-shot timers, channel waits, bodies, cleanup, offloaded work, and chains that wait on a callback,
     * a foreign future, a queue or another loop; an interval or a daemon timeout is not. The loop takes new tasks
     * meanwhile, as that work may need to send some, so stop your intake first.
     *
     * <p>On the {@linkplain #shared() shared} loop it waits in the same way, and then leaves the loop and its work running.
     *
     * <pre>{@code
     * if (!loop.closeGracefully(ofSeconds(30))) {
     *     System.err.println("Some work was cut short");
     * }
     * }</pre>
     *
     * @param grace how long to wait before closing; a negative one counts as zero. Cleanup may take its 5 seconds on
     *     top.
     * @return true if nothing was cut short. Called on the loop, on its host's thread or on another loop of its host, it
     *     can't wait to find out, and returns false.
     */
    public boolean closeGracefully(Duration grace) {
        return loop.closeGracefully(nanos(grace, "grace"));
    }

    /**
     * Closes the loop. It runs the tasks that are queued, drops the timers, and cancels the loop's sleeps, channel
     * waits, async bodies and offloaded work, and every chain that has cleanup, so each {@code using} releases. To let
     * those finish, use {@link #closeGracefully closeGracefully}.
     *
     * <p>Their cleanup, such as {@code finally} blocks, and work that has begun on other threads get 5 seconds. After that every {@code await} throws,
     * and bodies that are still alive go to the error handler and are abandoned. If a promise settles after its
     * handler's loop has closed, the handler's own promise is cancelled, and cleanup runs on the shared loop.
     *
     * <p>This call waits for the loop to end, unless it is made on the loop, on its host's thread, on another loop of
     * its host, or on a loop that this one is waiting to close. A host is never shut down, and one that begins no turn
     * for a second is not waited for. Closing again does no harm, and closing the {@linkplain #shared() shared} loop
     * does nothing.
     */
    @Override
    public void close() {
        loop.close();
    }

    void beginClosing() {
        loop.beginClosing();
    }

    /** {@return the loop's name, as in {@code EventLoop[orders]}} */
    @Override
    public String toString() {
        return "EventLoop[" + loop.name() + "]";
    }

    /**
     * The settings of a new loop. A builder is for one thread, and may build any number of loops.
     *
     * <pre>{@code
     * EventLoop orders = EventLoop.builder().name("orders").stallThreshold(ofMillis(200)).build();
     * }</pre>
     */
    public static final class Builder {
        private @Nullable String name;
        private @Nullable Executor host;
        private boolean virtualTime;
        private int maxQueuedTasks = Settings.DEFAULT_MAX_QUEUED_TASKS;
        private long stallNanos = Settings.DEFAULT_STALL_NANOS;

        private Builder() {}

        /**
         * Names the loop and its threads, for dumps and error messages. The default is {@code thenable-loop-} and a
         * number.
         *
         * @return this builder
         */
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
         *   <li>A host that refuses a task, as a full pool does, is asked again, and the loop keeps its work meanwhile. A
         *       refusal that outlasts the {@linkplain #stallThreshold stall threshold} goes to the error handler, once.
         *   <li>If the host is an {@code ExecutorService} that has shut down, or a loop that has closed, the loop closes
         *       on a thread of the library. So does a loop that you close while its host refuses.
         *   <li>On a host that runs tasks in the caller, those three ways in do so too, unless called from a loop, and
         *       return when the loop is idle. All else runs on threads of the library, since settling a promise never
         *       runs its handlers.
         *   <li>The loop does not keep the JVM alive, and closing it never shuts the host down.
         * </ul>
         *
         * @return this builder
         */
        public Builder host(Executor host) {
            this.host = required(host, "host");
            return this;
        }

        /**
         * Gives the loop a clock for tests, which starts at zero and jumps to the next timer whenever nothing is ready
         * to run. So an hour's sleep takes no real time.
         *
         * <pre>{@code
         * try (EventLoop test = EventLoop.builder().virtualTime().build()) {
         *     await(Promise.startOn(test, () -> Promise.sleep(Duration.ofHours(1))));
         * }
         * }</pre>
         *
         * <p>The clock stands still during {@code Promise.blocking}, {@code Promise.compute}, file work and a
         * {@linkplain EventLoop#hold() hold}. No other thread is waited for, so drive a test from one async body.
         *
         * @return this builder
         */
        public Builder virtualTime() {
            this.virtualTime = true;
            return this;
        }

        /**
         * Sets how long one piece of code may hold the loop before the error handler gets a
         * {@link LoopStalledException}.
         *
         * @param threshold in real time, even under virtual time. The default is 1 second.
         * @return this builder
         * @throws IllegalArgumentException if {@code threshold} is not above zero
         */
        public Builder stallThreshold(Duration threshold) {
            this.stallNanos = positiveNanos(threshold, "stallThreshold");
            return this;
        }

        /**
         * Sets how many tasks may wait before {@link EventLoop#execute execute} refuses more. The outcome of a promise
         * is never refused.
         *
         * @param max the default is 4 million
         * @return this builder
         * @throws IllegalArgumentException if {@code max} is less than 1
         */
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
            Loop hostLoop = host instanceof EventLoop other ? other.loop : null;
            return of(Loop.start(new Settings(loopName, virtualTime, maxQueuedTasks, stallNanos, host, hostLoop)));
        }
    }
}
