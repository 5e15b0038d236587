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
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedRunnable;
import org.jspecify.annotations.Nullable;

/**
 * JavaScript's {@code async} and {@code await}. Import them statically:
 *
 * <pre>{@code
 * Promise<String> page = async(() -> {
 *     User user = await(loadUser(id));
 *     return render(user, await(loadOrders(user)));
 * });
 * }</pre>
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class Async {
    private Async() {}

    /**
     * Runs a body that may {@link #await}, on the current loop. On the loop it runs at once, up to its first await; from
     * elsewhere it is posted (A1). Unless it is {@link Threadless} it has a thread of its own, virtual from Java 21, yet
     * never runs at the same time as other code of its loop (T1).
     *
     * <p>{@code async(() -> fetch())} is a promise of a promise. Write {@code async(() -> await(fetch()))}.
     */
    public static <T extends @Nullable Object> Promise<T> async(Work<? extends T> body) {
        return launch(Loop.current(), BodyCode.of(body, "body"));
    }

    /** Like {@link #async(Work)}, for a body without a value. */
    public static Promise<@Nullable Void> async(CheckedRunnable body) {
        return launch(Loop.current(), BodyCode.withoutValue(body, "body"));
    }

    /** Like {@link #async(Work)}, on the given loop. If that is closed or full, the promise is rejected. */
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
     * Returns the promise's value, or throws its very error (E1). In a body it suspends the body while the loop goes
     * on: at any call depth if the body has a thread, and in its own lambda if it is {@link Threadless}. On a thread outside any loop it blocks, and an interrupt withdraws from the promise (A2).
     *
     * @throws IllegalStateException in a plain handler or task, or in a method that a threadless body has called
     */
    public static <T extends @Nullable Object> T await(Promise<? extends T> promise) throws Exception {
        return Waiter.<T>await(Cell.of(promise, "promise"));
    }

    /**
     * Runs a program: makes a loop, runs {@code main} on it as a body, closes the loop, and returns or throws what
     * {@code main} did. If {@code main} returns a promise, that is waited for too, and its error counts (A5).
     *
     * @throws IllegalStateException in a plain handler or task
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
            return Async.<T>await(Async.<T>launch(Loop.behind(loop), BodyCode.awaitingPromise(main)));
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
     * for the calling thread. Other hooks run at the same time as the cleanup.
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
            return Async.<T>await(hook.watch(loop, () -> Async.<T>launch(loop, BodyCode.awaitingPromise(main))));
        } finally {
            hook.awaitHaltIfSignalled();
        }
    }

    /**
     * Runs a body that may fork children, as {@link #async} does. The promise settles by itself only when the body and
     * all the children have ended. The first error, even one that the body catches, cancels the rest and rejects it
     * (A4).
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
     * For long stretches without an {@code await}: whether the caller's work has been cancelled. The caller may be a
     * body, work of {@code blocking} or {@code compute}, or a leaf, for which another leaf's failure counts too.
     * Anywhere else this is false.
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
