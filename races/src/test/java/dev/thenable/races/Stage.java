package dev.thenable.races;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.queue.Inbox;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** The loops and threads of one schedule. None outlives it, not even the shared loop. */
public final class Stage {
    private final List<EventLoop> loops = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private final List<Racer<?>> racers = new ArrayList<>();
    private final List<Throwable> reported = Collections.synchronizedList(new ArrayList<>());
    private final Consumer<Throwable> abort;
    private EventLoop shared;

    private Stage(Consumer<Throwable> abort) {
        this.abort = abort;
    }

    /** Plays a scenario, and fails it if a loop reports an error that it did not take. */
    static Object play(Scenario scenario, Consumer<Throwable> abort) throws Exception {
        forgetSharedLoop(); // a schedule that failed leaves a dead one behind
        Stage stage = new Stage(abort);
        Object result = scenario.play(stage);
        assertThat(stage.finish()).as("reported errors").isEmpty();
        return result;
    }

    /** The shared loop, which a scenario needs if it makes promises outside any loop (T2). */
    EventLoop sharedLoop() {
        shared = watch(EventLoop.shared());
        return shared;
    }

    EventLoop newLoop() {
        return watch(EventLoop.create());
    }

    EventLoop newVirtualTimeLoop() {
        return watch(EventLoop.builder().virtualTime().build());
    }

    EventLoop newHostedLoop() throws ReflectiveOperationException {
        return newHostedLoop(Integer.MAX_VALUE);
    }

    /**
     * Its host takes this many turns, and then shuts down. The loop is
     * told that it is being watched already, since the watchdog that hosted loops share would outlive the schedule.
     */
    EventLoop newHostedLoop(int turns) throws ReflectiveOperationException {
        EventLoop loop = EventLoop.builder().host(new ThreadPerTurnHost(turns)).build();
        Object watch = read(read(Loop.behind(loop), "runner"), "watch");
        field(watch, "scheduled").setInt(watch, 1);
        return watch(loop);
    }

    private static Object read(Object owner, String name) throws ReflectiveOperationException {
        return field(owner, name).get(owner);
    }

    private static Field field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    /** Starts a thread that races with the caller. */
    public <T> Racer<T> start(Callable<T> code) {
        var task = new FutureTask<>(code);
        Thread thread = new Thread(task, "racer");
        threads.add(thread);
        thread.start();
        return enter(task);
    }

    /** Starts each task as a racer. */
    Executor executor() {
        return task -> start(Executors.callable(task));
    }

    /** Like {@link #start}, as a task of the loop. */
    <T> Racer<T> startOn(EventLoop loop, Callable<T> code) {
        var task = new FutureTask<>(code);
        loop.execute(task);
        return enter(task);
    }

    private <T> Racer<T> enter(Future<T> task) {
        var racer = new Racer<>(task);
        racers.add(racer);
        return racer;
    }

    /** Closes the loops, after which nothing more can happen, and takes the errors that they have reported. */
    List<Throwable> finish() throws Exception {
        for (int i = 0; i < racers.size(); i++) { // by index, as a racer may start another
            racers.get(i).get();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        PoolThreads.joinAll();
        loops.forEach(EventLoop::close);
        PoolThreads.joinAll();
        if (shared != null) {
            drain(shared); // what closed loops have left to it would start a new one
        }
        forgetSharedLoop();
        loops.forEach(EventLoop::close); // now the one that was shared closes too
        loops.clear();
        shared = null;
        List<Throwable> errors = List.copyOf(reported);
        reported.clear();
        return errors;
    }

    private void drain(EventLoop loop) throws Exception {
        if (startOn(loop, () -> loop.stats().queuedTasks()).get() > 0) {
            drain(loop);
        }
    }

    /** A stuck loop is no deadlock to the tool, as its watchdog keeps waking. So a stall ends the schedule. */
    private EventLoop watch(EventLoop loop) {
        loop.setErrorHandler(error -> {
            if (error instanceof LoopStalledException) {
                if (waitsForASender(error)) {
                    return;
                }
                abort.accept(error);
            }
            reported.add(error);
        });
        loops.add(loop);
        return loop;
    }

    /** The tool may starve a thread that is halfway through adding a task. An endless wait fails on its steps. */
    private static boolean waitsForASender(Throwable stall) {
        return Arrays.stream(stall.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(Inbox.class.getName()));
    }

    private static void forgetSharedLoop() throws ReflectiveOperationException {
        Field shared = Loop.class.getDeclaredField("shared");
        shared.setAccessible(true);
        shared.set(null, null);
    }
}
