package dev.thenable.promise;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.internal.body.Body;
import dev.thenable.promise.internal.body.BodyCode;
import dev.thenable.promise.internal.body.Scope;
import dev.thenable.promise.internal.body.SignalHook;
import dev.thenable.promise.internal.body.Waiter;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.offload.Offloaded;
import dev.thenable.promise.internal.offload.StartedWork;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedRunnable;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * JavaScript's {@code async} and {@code await}: asynchronous code with ordinary loops, {@code try} and {@code finally}.
 * Import the methods statically.
 *
 * <pre>{@code
 * Promise<String> page = async(() -> {
 *     User user = await(loadUser(7));
 *     return render(user, await(loadOrders(user)));
 * });
 * }</pre>
 *
 * <p>The code given to {@link #async(Work) async} is a <i>body</i>. It belongs to one {@link EventLoop}, and never runs
 * at the same time as other code of that loop, which goes on whenever the body {@link #await awaits}. Any other call
 * that blocks stops the whole loop, so put it in {@link Promise#blocking(Work)}. Start a program with
 * {@link #runMain(Work) runMain}, and concurrent work that must end together with {@link #scope scope}.
 *
 * <p>Any thread may call these methods. A null argument throws {@link NullPointerException}.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class Async {
    private Async() {}

    /**
     * Runs a body that may {@link #await await}, on the current loop. Called on a loop, it runs the body at once, as
     * far as its first {@code await}. Called on any other thread, it posts the body to the shared loop.
     *
     * <pre>{@code
     * Promise<Integer> length = async(() -> {
     *     int total = 0;
     *     for (String url : urls) {
     *         total += await(fetch(url)).length();
     *     }
     *     return total;
     * });
     * }</pre>
     *
     * <p>Unless it is {@link Threadless}, the body keeps one thread, virtual from Java 21, so its {@link ThreadLocal}s
     * survive an {@code await}.
     *
     * <p>Cancelling rejects the promise at once. The body's {@code await} withdraws from its promise, waits until the
     * work that this stopped has ended, and throws {@link java.util.concurrent.CancellationException}. If an outcome had
     * arrived already, or that work still returns a value, the {@code await} gives that, and the next one throws. It is
     * thrown once, so a {@code finally} block may await. Let it pass: a body that still runs 5 seconds later is
     * reported to the loop's error handler.
     *
     * @param body a promise that it returns is not unwrapped, so write {@code async(() -> await(fetch(url)))}
     * @return a promise of what the body returns or throws. It is rejected with
     *     {@link java.util.concurrent.RejectedExecutionException} if the loop is closed or its queue is full, or,
     *     before Java 21, if 10,000 bodies with threads are alive.
     */
    public static <T extends @Nullable Object> Promise<T> async(Work<? extends T> body) {
        return launch(Loop.current(), BodyCode.of(body, "body"));
    }

    /** Like {@link #async(Work)}, for a body without a value. */
    public static Promise<@Nullable Void> async(CheckedRunnable body) {
        return launch(Loop.current(), BodyCode.withoutValue(body, "body"));
    }

    /** Like {@link #async(Work)}, on the given loop. Unless the caller is on that loop, the body is posted to it. */
    public static <T extends @Nullable Object> Promise<T> async(EventLoop loop, Work<? extends T> body) {
        return launch(Loop.behind(loop), BodyCode.of(body, "body"));
    }

    /** Like {@link #async(EventLoop, Work)}, for a body without a value. */
    public static Promise<@Nullable Void> async(EventLoop loop, CheckedRunnable body) {
        return launch(Loop.behind(loop), BodyCode.withoutValue(body, "body"));
    }

    private static <T extends @Nullable Object> Promise<T> launch(Loop loop, Work<?> body) {
        return BodyCode.<T>bodyFor(loop, body).launchOrRefuse();
    }

    /**
     * Waits for a promise, and returns its value or throws its error.
     *
     * <pre>{@code
     * try {
     *     System.out.println(await(fetch(url).timeout(ofSeconds(2))));
     * } catch (IOException | TimeoutException e) {
     *     System.out.println("Could not fetch " + url);
     * }
     * }</pre>
     *
     * <p>In a body it suspends the body while the loop goes on: at any call depth if the body has a thread, and only in
     * its own lambda if it is {@link Threadless}. On a thread outside any loop it blocks. An error's stack trace
     * gains the lines of the awaits that it has passed.
     *
     * @return the promise's value
     * @throws Exception the very error that rejected the promise, never wrapped, whatever its type
     * @throws java.util.concurrent.CancellationException if the promise is cancelled, or the calling body is, which
     *     withdraws from the promise
     * @throws InterruptedException if a thread outside any loop is interrupted while it waits, which withdraws from the
     *     promise
     * @throws IllegalStateException in a plain handler or task, even if the promise has settled, or in a method that a
     *     threadless body has called
     */
    public static <T extends @Nullable Object> T await(Promise<? extends T> promise) throws Exception {
        return Waiter.<T>await(Cell.of(promise, "promise"));
    }

    /**
     * Like {@link #await(Promise)}, for a {@link java.util.concurrent.CompletableFuture} or any other stage. It is short
     * for {@code await(Promise.from(stage))}: the error is thrown without a {@code CompletionException} around it, and a
     * cancelled body cancels the future only if nothing else waits on it.
     *
     * <pre>{@code
     * HttpResponse<String> response = await(client.sendAsync(request, BodyHandlers.ofString()));
     * }</pre>
     */
    public static <T extends @Nullable Object> T await(CompletionStage<? extends T> stage) throws Exception {
        return Async.<T>await(Promise.<T>from(stage));
    }

    /**
     * Runs asynchronous code from blocking code: makes a loop, runs {@code main} on it as a body, and closes the loop.
     * File operations and {@code blocking} or {@code compute} work that {@code main} has started finish first, with the
     * steps chained to them; if none of them ends for 5 seconds, the rest are reported and left. Closing then cancels
     * whatever else is left, and gives its cleanup 5 seconds. For a program's {@code main} method, prefer {@link #runMain(Work)}.
     *
     * <pre>{@code
     * String name = Async.run(() -> await(loadUser(7)).name());
     * }</pre>
     *
     * @param main runs while the calling thread waits. If it returns a promise, that is waited for too, and its error
     *     is thrown.
     * @return what {@code main} returned
     * @throws Exception the very error that {@code main} threw
     * @throws InterruptedException if the calling thread is interrupted while it waits, which cancels {@code main}
     * @throws IllegalStateException in a plain handler or task, or in a threadless body
     */
    public static <T extends @Nullable Object> T run(Work<? extends T> main) throws Exception {
        return Async.<T>runOnNewLoop(BodyCode.of(main, "main"));
    }

    /** Like {@link #run(Work)}, for a program without a value. */
    public static void run(CheckedRunnable main) throws Exception {
        Async.<@Nullable Void>runOnNewLoop(BodyCode.withoutValue(main, "main"));
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private static <T extends @Nullable Object> T runOnNewLoop(Work<?> main) throws Exception {
        Waiter.refuseInHandler("Async.run()");
        try (EventLoop loop = EventLoop.create()) {
            return Async.<T>awaitWithStartedWork(
                    Async.<T>launch(Loop.behind(loop), BodyCode.awaitingPromise(main)), Loop.behind(loop));
        }
    }

    /**
     * Like {@link #run(Work)}, for a program's {@code main} method: Ctrl-C or SIGTERM cancels {@code main}, and the JVM
     * exits only when its cleanup has run.
     *
     * <pre>{@code
     * public static void main(String[] args) throws Exception {
     *     Async.runMain(() -> {
     *         try {
     *             await(serve());
     *         } finally {
     *             await(saveState()); // on Ctrl-C too
     *         }
     *     });
     * }
     * }</pre>
     *
     * <p>On a signal that shuts the JVM down, the body's current {@code await} throws a {@code CancellationException},
     * and its loop closes, which gives cleanup 5 seconds. The JVM then exits with its usual status, 130 for Ctrl-C and 143
     * for SIGTERM, and prints nothing. If code is blocking the loop, it says so and exits after 6 seconds. Like {@link
     * System#exit}, this method does not return then: put all cleanup inside {@code main}, and let no shutdown hook wait
     * for the calling thread. Other hooks run at the same time as the cleanup. No signal is seen under {@code -Xrs}, nor a
     * SIGINT that the parent process ignores.
     *
     * <p>{@code System.exit} from the program's own code is never delayed, and so runs no cleanup. To exit with a status
     * after the cleanup, return it: {@code System.exit(Async.runMain(() -> ...))}. Once this method has returned, it
     * has no more effect on signals.
     *
     * @param main runs as a body on a new loop, while the calling thread waits
     * @return what {@code main} returned
     * @throws Exception the very error that {@code main} threw
     * @throws IllegalStateException in a plain handler or task
     */
    public static <T extends @Nullable Object> T runMain(Work<? extends T> main) throws Exception {
        return Async.<T>runUntilSignal(BodyCode.of(main, "main"));
    }

    /** Like {@link #runMain(Work)}, for a program without a value. */
    public static void runMain(CheckedRunnable main) throws Exception {
        Async.<@Nullable Void>runUntilSignal(BodyCode.withoutValue(main, "main"));
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private static <T extends @Nullable Object> T runUntilSignal(Work<?> main) throws Exception {
        Waiter.refuseInHandler("Async.runMain()");
        SignalHook hook = SignalHook.install();
        try (hook;
                EventLoop facade = EventLoop.create()) {
            Loop loop = Loop.behind(facade);
            return Async.<T>awaitWithStartedWork(
                    hook.watch(loop, () -> Async.<T>launch(loop, BodyCode.awaitingPromise(main))), loop);
        } finally {
            hook.awaitHaltIfSignalled();
        }
    }

    /** A main that was cancelled, by a signal or an interrupt, is in a hurry. */
    private static <T extends @Nullable Object> T awaitWithStartedWork(Promise<T> main, Loop loop) throws Exception {
        try {
            return Async.<T>await(main);
        } finally {
            if (!Cell.of(main, "main").wasCancelled()) {
                StartedWork.letFinish(loop);
            }
        }
    }

    /**
     * Runs a body that may fork children, none of which outlives it. The body runs as by {@link #async(Work)}.
     *
     * <pre>{@code
     * Promise<String> page = scope(tasks -> {
     *     Promise<User> user = tasks.fork(() -> await(loadUser(7)));
     *     Promise<String> news = tasks.fork(() -> await(fetch(url)));
     *     return await(user).name() + ": " + await(news);
     * });
     * }</pre>
     *
     * <p>The first error of the body or of a child cancels all the others, even one that was awaiting that child. Later
     * errors that differ go to the loop's error handler. Cancelling one child's own promise does not fail the scope.
     *
     * <p>Cancelling the scope rejects its promise at once, and cancels the children and the body. Cleanup further out,
     * such as {@link Promise#andFinally}, waits until they have ended.
     *
     * @param body is given the {@link TaskScope} to fork with
     * @return a promise of the body's value or of the first error. Unless it is cancelled, it settles only when the
     *     body and all the children have ended.
     */
    public static <T extends @Nullable Object> Promise<T> scope(CheckedFunction1<TaskScope, ? extends T> body) {
        required(body, "body");
        return Scope.start(scope -> BodyCode.applying(body, new TaskScope(scope)));
    }

    /** Like {@link #scope}, for a body without a value. */
    public static Promise<@Nullable Void> runScope(CheckedConsumer<TaskScope> body) {
        required(body, "body");
        return Scope.<@Nullable Void>start(scope -> BodyCode.accepting(body, new TaskScope(scope)));
    }

    /**
     * Tells long stretches of code without an {@code await} whether to give up.
     *
     * <pre>{@code
     * Promise<Long> sum = Promise.compute(() -> {
     *     long total = 0;
     *     for (long i = 0; i < 10_000_000_000L; i++) {
     *         if (Async.isCancelled()) {
     *             throw new CancellationException();
     *         }
     *         total += i % 7;
     *     }
     *     return total;
     * });
     * }</pre>
     *
     * @return whether the caller's work has been cancelled. The caller may be a body, work of {@code blocking} or
     *     {@code compute}, or a leaf of a problem, for which another leaf's failure counts too. Anywhere else, false.
     */
    public static boolean isCancelled() {
        Body<?> body = Body.current();
        if (body != null) {
            return !body.isPending();
        }
        Offloaded<?> work = Offloaded.running();
        return work != null && work.isStopped();
    }
}
