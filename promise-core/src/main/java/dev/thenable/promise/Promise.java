package dev.thenable.promise;

import static dev.thenable.loop.internal.support.Arguments.nanos;
import static dev.thenable.loop.internal.support.Arguments.positive;
import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.promise.internal.kernel.Named;
import dev.thenable.compute.Problem;
import dev.thenable.compute.RangeAction;
import dev.thenable.compute.RangeSolver;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.internal.body.Waiter;
import dev.thenable.promise.internal.bridge.Bridges;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Listener;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.UserCode;
import dev.thenable.promise.internal.offload.Blocking;
import dev.thenable.promise.internal.offload.Computation;
import dev.thenable.promise.internal.offload.Pools;
import dev.thenable.promise.internal.offload.Scatter;
import dev.thenable.promise.internal.operator.Combinator;
import dev.thenable.promise.internal.operator.Finally;
import dev.thenable.promise.internal.operator.MapConcurrent;
import dev.thenable.promise.internal.operator.Repeating;
import dev.thenable.promise.internal.operator.Retrying;
import dev.thenable.promise.internal.operator.Shield;
import dev.thenable.promise.internal.operator.Sleep;
import dev.thenable.promise.internal.operator.Step;
import dev.thenable.promise.internal.operator.Timeout;
import dev.thenable.promise.internal.operator.Using;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedRunnable;
import io.vavr.Tuple;
import io.vavr.Tuple2;
import io.vavr.Tuple3;
import io.vavr.Tuple4;
import io.vavr.Tuple5;
import io.vavr.control.Try;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeoutException;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A value or an error that arrives later, as in JavaScript.
 *
 * <ul>
 *   <li>A handler runs on the loop that was current when it was handed over, and never inside that call (T2). On one
 *       loop the order is ECMAScript's, tick for tick (O2).
 *   <li>Whatever a handler throws rejects its promise, and arrives as the same object (E1). A rejection that nobody
 *       consumes is reported to the loop's error handler (E3).
 *   <li>Every method may be called from any thread (T3). A null argument throws at the call; a value may be null.
 * </ul>
 *
 * @param <T> the value
 */
@SuppressWarnings("exports") // users need not read JSpecify
public sealed interface Promise<T extends @Nullable Object> permits Cell {
    /** Where a promise stands. */
    enum State {
        /** Not settled yet. */
        PENDING,
        /** Has a value. */
        FULFILLED,
        /** Has an error other than a {@link CancellationException}. */
        REJECTED,
        /** Has a {@link CancellationException} as its error. */
        CANCELLED
    }

    // Making promises

    /** {@return a promise fulfilled with the value, even if that is itself a promise} */
    static <T extends @Nullable Object> Promise<T> resolve(T value) {
        return Cell.fulfilled(value);
    }

    /** {@return a promise fulfilled with null} */
    static Promise<@Nullable Void> resolve() {
        return Cell.<@Nullable Void>fulfilled(null);
    }

    /** {@return a promise rejected with the error} */
    static <T extends @Nullable Object> Promise<T> reject(Throwable error) {
        return Cell.rejected(required(error, "error"), Loop.current());
    }

    /**
     * JavaScript's {@code new Promise(...)}: runs {@code start} now, and a throw from it rejects. When a call follows,
     * give the type: {@code Promise.<String>create(...).map(...)}.
     */
    static <T extends @Nullable Object> Promise<T> create(CheckedConsumer<Resolver<T>> start) {
        return Resolver.start(required(start, "start"));
    }

    /** {@return the resolver of a new, pending promise} */
    static <T extends @Nullable Object> Resolver<T> resolver() {
        return new Resolver<>();
    }

    /** {@return a promise fulfilled after the delay, by the current loop's clock} */
    static Promise<@Nullable Void> sleep(Duration delay) {
        return Sleep.start(Loop.current(), nanos(delay, "delay"));
    }

    /** Calls {@code start} as a task of the loop, and follows its promise. A closed or full loop rejects. */
    static <T extends @Nullable Object> Promise<T> startOn(
            EventLoop loop, Callable<? extends Promise<? extends T>> start) {
        return Step.startOn(Loop.behind(loop), required(start, "start"));
    }

    /** Runs work that blocks, such as a JDBC call, on a pool of up to 512 threads. Cancelling interrupts it (C3). */
    static <T extends @Nullable Object> Promise<T> blocking(Work<? extends T> work) {
        return Promise.<T>blocking(work, Pools.BLOCKING);
    }

    /** Like {@link #blocking(Work)}, for work without a value. */
    static Promise<@Nullable Void> blocking(CheckedRunnable work) {
        return blocking(work, Pools.BLOCKING);
    }

    /** Like {@link #blocking(Work)}, on the given executor. If that refuses the work, the promise is rejected. */
    static <T extends @Nullable Object> Promise<T> blocking(Work<? extends T> work, Executor executor) {
        return Blocking.start(UserCode.work(work, "work"), required(executor, "executor"));
    }

    /** Like {@link #blocking(Work, Executor)}, for work without a value. */
    static Promise<@Nullable Void> blocking(CheckedRunnable work, Executor executor) {
        return Blocking.<@Nullable Void>start(UserCode.action(work, "work"), required(executor, "executor"));
    }

    /**
     * Like {@link #blocking(Work)}, for a call that must not be interrupted, such as a JDBC transaction: an interrupt
     * makes some drivers close their database.
     *
     * <pre>{@code
     * Promise.using(
     *         Promise.blockingUninterruptibly(() -> pool.getConnection()),
     *         connection -> Promise.blockingUninterruptibly(() -> transfer(connection)),
     *         connection -> Promise.blockingUninterruptibly(connection::close))
     *     .timeout(ofSeconds(1));
     * }</pre>
     *
     * <p>Cancelling still rejects the promise at once, and work that is queued then never starts. Work that has begun
     * is left alone, though it can ask {@link Async#isCancelled}. Cleanup waits until it has returned. Its value is then
     * dropped, and its error goes to the loop's error handler.
     *
     * @return a promise of what the work returns or throws
     */
    static <T extends @Nullable Object> Promise<T> blockingUninterruptibly(Work<? extends T> work) {
        return Promise.<T>blockingUninterruptibly(work, Pools.BLOCKING);
    }

    /** Like {@link #blockingUninterruptibly(Work)}, for work without a value. */
    static Promise<@Nullable Void> blockingUninterruptibly(CheckedRunnable work) {
        return blockingUninterruptibly(work, Pools.BLOCKING);
    }

    /**
     * Like {@link #blockingUninterruptibly(Work)}, on the given executor. If that refuses the work, the promise is
     * rejected.
     */
    static <T extends @Nullable Object> Promise<T> blockingUninterruptibly(Work<? extends T> work, Executor executor) {
        return Blocking.startUninterruptibly(UserCode.work(work, "work"), required(executor, "executor"));
    }

    /** Like {@link #blockingUninterruptibly(Work, Executor)}, for work without a value. */
    static Promise<@Nullable Void> blockingUninterruptibly(CheckedRunnable work, Executor executor) {
        return Blocking.<@Nullable Void>startUninterruptibly(
                UserCode.action(work, "work"), required(executor, "executor"));
    }

    /**
     * Takes a stage's outcome, without the {@link CompletionException} around an error (E1). Cancelling calls
     * {@code cancel(true)} on it (C3), so for a future that others share, use {@code from(future).shield()}.
     */
    static <T extends @Nullable Object> Promise<T> from(CompletionStage<? extends T> stage) {
        return Bridges.<T>from(required(stage, "stage"));
    }

    /** Like {@link #from(CompletionStage)}, for Vavr's future. */
    static <T extends @Nullable Object> Promise<T> from(io.vavr.concurrent.Future<? extends T> future) {
        return Bridges.<T>from(required(future, "future"));
    }

    /** {@return a promise settled with the result's value or error} */
    static <T extends @Nullable Object> Promise<T> from(Try<? extends T> result) {
        return required(result, "result").isSuccess() ? Promise.<T>resolve(result.get()) : reject(result.getCause());
    }

    // CPU work

    /** Runs CPU work on the library's fork/join pool, which has one worker per core (P1). Cancelling interrupts it. */
    static <T extends @Nullable Object> Promise<T> compute(Work<? extends T> work) {
        return Promise.<T>blocking(work, Pools.COMPUTE);
    }

    /** Like {@link #compute(Work)}, for work without a value. */
    static Promise<@Nullable Void> compute(CheckedRunnable work) {
        return blocking(work, Pools.COMPUTE);
    }

    /** Like {@link #compute(Work)}, on the given pool. If that refuses the work, the promise is rejected. */
    static <T extends @Nullable Object> Promise<T> compute(Work<? extends T> work, ForkJoinPool pool) {
        return Promise.<T>blocking(work, required(pool, "pool"));
    }

    /** Like {@link #compute(Work, ForkJoinPool)}, for work without a value. */
    static Promise<@Nullable Void> compute(CheckedRunnable work, ForkJoinPool pool) {
        return blocking(work, required(pool, "pool"));
    }

    /**
     * Splits a problem, solves its leaves on all cores, and combines the answers in order (P2). The first failure stops
     * further leaves, and rejects once the running ones have ended (P3).
     */
    static <T extends @Nullable Object> Promise<T> compute(Problem<T> problem) {
        return compute(problem, Pools.COMPUTE);
    }

    /** Like {@link #compute(Problem)}, on the given pool. If that is shut down, the promise is rejected. */
    static <T extends @Nullable Object> Promise<T> compute(Problem<T> problem, ForkJoinPool pool) {
        return Computation.start(required(problem, "problem"), required(pool, "pool"));
    }

    /**
     * Solves a range of ints in at most 1,024 leaves. The split depends on the size alone, so the result is the same
     * on every machine, floating point included (P2). To set a threshold, use {@link Problem#range}.
     *
     * @param to exclusive
     * @throws IllegalArgumentException if {@code from > to}
     */
    static <T extends @Nullable Object> Promise<T> compute(
            int from, int to, RangeSolver<T> leaf, BinaryOperator<T> combine) {
        return compute(Problem.range(from, to, Computation.defaultThreshold(from, to), leaf, combine));
    }

    /** Like {@link #compute(int, int, RangeSolver, BinaryOperator)}, for work in place, such as filling an array. */
    static Promise<@Nullable Void> compute(int from, int to, RangeAction leaf) {
        required(leaf, "leaf");
        RangeSolver<@Nullable Void> solver = (start, end) -> {
            leaf.run(start, end);
            return null;
        };
        return Promise.<@Nullable Void>compute(from, to, solver, (left, right) -> null);
    }

    /**
     * Solves a problem on another engine, such as a cluster (P4). It is split in full and combined here, on the compute
     * pool. {@code solveLeaf} runs on the current loop, for at most {@code limit} unanswered leaves at a time, and the
     * first failure withdraws from the others.
     */
    static <T extends @Nullable Object> Promise<T> scatter(
            Problem<T> problem, int limit, CheckedFunction1<Problem<T>, Promise<T>> solveLeaf) {
        return Scatter.start(
                required(problem, "problem"), positive(limit, "limit"), UserCode.function(solveLeaf, "solveLeaf"));
    }

    // Many promises. Being decided cancels nothing: the other inputs run on, and count as handled (C7).

    /** JavaScript's {@code Promise.all}: the values in input order, as an unmodifiable list, or the first error. */
    static <T extends @Nullable Object> Promise<List<T>> gather(Iterable<? extends Promise<? extends T>> promises) {
        return Combinator.gather(promises);
    }

    /** Like {@link #gather(Iterable)}, for two promises of different types. */
    static <A extends @Nullable Object, B extends @Nullable Object> Promise<Tuple2<A, B>> gather(
            Promise<A> a, Promise<B> b) {
        return Combinator.gather(v -> Tuple.of(v.get(0), v.get(1)), a, b);
    }

    /** Like {@link #gather(Iterable)}, for three promises of different types. */
    static <A extends @Nullable Object, B extends @Nullable Object, C extends @Nullable Object>
            Promise<Tuple3<A, B, C>> gather(Promise<A> a, Promise<B> b, Promise<C> c) {
        return Combinator.gather(v -> Tuple.of(v.get(0), v.get(1), v.get(2)), a, b, c);
    }

    /** Like {@link #gather(Iterable)}, for four promises of different types. */
    static <
                    A extends @Nullable Object,
                    B extends @Nullable Object,
                    C extends @Nullable Object,
                    D extends @Nullable Object>
            Promise<Tuple4<A, B, C, D>> gather(Promise<A> a, Promise<B> b, Promise<C> c, Promise<D> d) {
        return Combinator.gather(v -> Tuple.of(v.get(0), v.get(1), v.get(2), v.get(3)), a, b, c, d);
    }

    /** Like {@link #gather(Iterable)}, for five promises of different types. */
    static <
                    A extends @Nullable Object,
                    B extends @Nullable Object,
                    C extends @Nullable Object,
                    D extends @Nullable Object,
                    E extends @Nullable Object>
            Promise<Tuple5<A, B, C, D, E>> gather(
                    Promise<A> a, Promise<B> b, Promise<C> c, Promise<D> d, Promise<E> e) {
        return Combinator.gather(v -> Tuple.of(v.get(0), v.get(1), v.get(2), v.get(3), v.get(4)), a, b, c, d, e);
    }

    /**
     * Starts work for each item, on the current loop and at most {@code limit} at a time, and gathers the values in
     * input order. On the first failure it starts no more, and withdraws from the rest (C7).
     */
    static <A extends @Nullable Object, T extends @Nullable Object> Promise<List<T>> mapConcurrent(
            Iterable<A> items, int limit, CheckedFunction1<? super A, ? extends Promise<? extends T>> start) {
        return MapConcurrent.start(
                required(items, "items"), positive(limit, "limit"), UserCode.function(start, "start"));
    }

    /** Every outcome, in input order. The errors that a {@link Try} can't hold are wrapped, as by {@link #settled}. */
    static <T extends @Nullable Object> Promise<List<Try<T>>> allSettled(
            Iterable<? extends Promise<? extends T>> promises) {
        return Combinator.allSettled(promises);
    }

    /** The first value. If there is none, rejects with an {@link AggregateException}. */
    static <T extends @Nullable Object> Promise<T> any(Iterable<? extends Promise<? extends T>> promises) {
        return Combinator.any(promises);
    }

    /** Like {@link #any(Iterable)}. */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    static <T extends @Nullable Object> Promise<T> any(Promise<? extends T>... promises) {
        return Combinator.any(Arrays.asList(required(promises, "promises")));
    }

    /**
     * {@return a promise of the first outcome, value or error} With no promises it rejects. The losers run on, so a
     * {@code take()} that loses would still eat a queue's next item: use {@link #select} or the queue's {@code poll}.
     */
    static <T extends @Nullable Object> Promise<T> race(Iterable<? extends Promise<? extends T>> promises) {
        return Combinator.race(promises);
    }

    /** Like {@link #race(Iterable)}. */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    static <T extends @Nullable Object> Promise<T> race(Promise<? extends T>... promises) {
        return Combinator.race(Arrays.asList(required(promises, "promises")));
    }

    /**
     * Like {@link #race(Iterable)}, and withdraws from the losers as it is decided, which stops those that nobody else
     * wants.
     *
     * <pre>{@code
     * Object first = await(Promise.select(queue.take(), Promise.sleep(ofSeconds(1)))); // leaves no take behind
     * }</pre>
     *
     * <p>A loser that had settled already keeps its value, and this promise does not show it. So read several queues
     * with {@code AsyncStream.merge}, and not with a take on each.
     *
     * @return a promise of the first outcome, value or error. With no promises it rejects with {@link
     *     IllegalArgumentException}.
     */
    static <T extends @Nullable Object> Promise<T> select(Iterable<? extends Promise<? extends T>> promises) {
        return Combinator.select(promises);
    }

    /** Like {@link #select(Iterable)}. */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    static <T extends @Nullable Object> Promise<T> select(Promise<? extends T>... promises) {
        return Combinator.select(Arrays.asList(required(promises, "promises")));
    }

    // Attempts and resources

    /**
     * Calls {@code attempt}, on the current loop, until its promise is fulfilled or the policy gives up. The last error
     * is the one delivered. A timeout inside {@code attempt} limits each try, and one outside limits them all.
     */
    static <T extends @Nullable Object> Promise<T> retry(
            Retry policy, Callable<? extends Promise<? extends T>> attempt) {
        required(policy, "policy");
        return Retrying.start(policy::allowsAnother, policy::delayNanos, UserCode.callable(attempt, "attempt"));
    }

    /**
     * Runs a periodic job that never overlaps itself: calls {@code run} on the current loop, in the next microtask, and
     * again each time that its promise has been fulfilled for as long as {@code pause}.
     *
     * <pre>{@code
     * Promise<Void> polling = Promise.repeat(ofSeconds(5), () -> poll().catchAccept(log::warn));
     * }</pre>
     *
     * <p>Cancelling the result withdraws from the current run, and starts no more. {@link EventLoop#closeGracefully}
     * waits for a run that is under way, and not for the next one.
     *
     * @param pause a negative one counts as zero, which still lets the loop's timers and tasks have their turn
     * @return a promise that is never fulfilled. The first run that fails, or throws, rejects it and ends the job.
     */
    static Promise<@Nullable Void> repeat(Duration pause, Callable<? extends Promise<?>> run) {
        return Repeating.start(nanos(pause, "pause"), UserCode.callable(run, "run"));
    }

    /**
     * Try-with-resources for promises (C5). Whatever {@code acquire} yields is released once, after the use has ended,
     * even if it arrives after a cancel; {@code acquire} itself is never cancelled. If both the use and the release
     * fail, the release's error is added to the use's as suppressed. Put any {@link #timeout} outside.
     */
    static <R extends @Nullable Object, T extends @Nullable Object> Promise<T> using(
            Promise<R> acquire,
            CheckedFunction1<? super R, ? extends Promise<? extends T>> use,
            CheckedFunction1<? super R, ? extends Promise<?>> release) {
        return Using.<R, T>start(
                Cell.of(acquire, "acquire"), UserCode.function(use, "use"), required(release, "release"));
    }

    /** Like the other {@code using}, and releases by {@code close()}. That runs on the loop, so it must be quick. */
    static <R extends @Nullable AutoCloseable, T extends @Nullable Object> Promise<T> using(
            Promise<R> acquire, CheckedFunction1<? super R, ? extends Promise<? extends T>> use) {
        return Promise.<R, T>using(acquire, use, Using::close);
    }

    // Chaining

    /** Starts the next step with the value, and follows that step's promise. An error passes by. */
    default <U extends @Nullable Object> Promise<U> then(
            CheckedFunction1<? super T, ? extends Promise<? extends U>> next) {
        return Step.<U>after(cell(), Step.THEN, required(next, "next"));
    }

    /** Turns the value into another. An error passes by. */
    default <U extends @Nullable Object> Promise<U> map(CheckedFunction1<? super T, ? extends U> fn) {
        return Step.<U>after(cell(), Step.MAP, required(fn, "fn"));
    }

    /** Consumes the value. An error passes by. */
    default Promise<@Nullable Void> thenAccept(CheckedConsumer<? super T> action) {
        return Step.<@Nullable Void>after(cell(), Step.THEN_ACCEPT, required(action, "action"));
    }

    /** Looks at the value, and passes it on. Waits for nothing that the action starts. */
    default Promise<T> tap(CheckedConsumer<? super T> action) {
        return Step.<T>after(cell(), Step.TAP, required(action, "action"));
    }

    /** Recovers from an error by following another promise. A value passes by. */
    default Promise<T> catchThen(CheckedFunction1<? super Throwable, ? extends Promise<? extends T>> fallback) {
        return Step.<T>after(cell(), Step.CATCH_THEN, required(fallback, "fallback"));
    }

    /** Like {@link #catchThen(CheckedFunction1)}, for errors of one type. Others pass by. */
    default <E extends Throwable> Promise<T> catchThen(
            Class<E> type, CheckedFunction1<? super E, ? extends Promise<? extends T>> fallback) {
        return Step.<T>after(cell(), Step.CATCH_THEN, Step.onlyFor(type, required(fallback, "fallback")));
    }

    /** Recovers from an error with a value. A value passes by. */
    default Promise<T> catchError(CheckedFunction1<? super Throwable, ? extends T> fallback) {
        return Step.<T>after(cell(), Step.CATCH_ERROR, required(fallback, "fallback"));
    }

    /** Like {@link #catchError(CheckedFunction1)}, for errors of one type. Others pass by. */
    default <E extends Throwable> Promise<T> catchError(
            Class<E> type, CheckedFunction1<? super E, ? extends T> fallback) {
        return Step.<T>after(cell(), Step.CATCH_ERROR, Step.onlyFor(type, required(fallback, "fallback")));
    }

    /** Consumes an error. Either way the promise is fulfilled with null, unless the action throws. */
    default Promise<@Nullable Void> catchAccept(CheckedConsumer<? super Throwable> action) {
        return Step.<@Nullable Void>after(cell(), Step.CATCH_ACCEPT, required(action, "action"));
    }

    /** Looks at an error, and passes it on. */
    default Promise<T> tapError(CheckedConsumer<? super Throwable> action) {
        return Step.<T>after(cell(), Step.TAP_ERROR, required(action, "action"));
    }

    /**
     * JavaScript's {@code finally}: runs the action once, whatever happens, and passes the outcome on. A throw from the
     * action replaces the outcome. Waits for nothing that the action starts; {@link #finallyThen} does.
     */
    default Promise<T> andFinally(CheckedRunnable action) {
        return Finally.withoutWaiting(cell(), required(action, "action"));
    }

    /** Like {@link #andFinally}, and waits for the action's promise, which is never cancelled (C4). */
    default Promise<T> finallyThen(Callable<? extends Promise<?>> action) {
        return Finally.waiting(cell(), required(action, "action"));
    }

    /**
     * The outcome as a value. A {@link Try} can't hold an {@code InterruptedException}, {@code LinkageError},
     * {@code ThreadDeath} or {@code VirtualMachineError}, so those come inside an {@link ExecutionException} (E2).
     */
    default Promise<Try<T>> settled() {
        return Step.settled(cell());
    }

    /** Ends a chain by handing its outcome to callback code. What the callback throws is reported (E4). */
    default void onSettled(Callback<? super T> callback) {
        cell().attach(new Listener<T>(UserCode.callback(callback)));
    }

    // Cancelling

    /**
     * Rejects with a {@link TimeoutException} if this promise has not settled within the limit, and withdraws from it.
     * So the work stops, unless another consumer still wants it (C2, C6).
     */
    default Promise<T> timeout(Duration limit) {
        return Timeout.on(cell(), nanos(limit, "limit"));
    }

    /**
     * A promise of the same outcome that never cancels this one, and is not cancelled when its own consumers withdraw
     * (C2). Cache or share {@code load().shield()}.
     */
    default Promise<T> shield() {
        return Shield.around(cell());
    }

    /**
     * Rejects this promise at once with a {@link CancellationException}, and stops all work that only it wanted
     * (C1-C3). Cleanup still runs (C4).
     *
     * @return false if it had settled already
     */
    default boolean cancel() {
        return Cancellation.cancel(cell(), "The promise was cancelled by cancel()");
    }

    // Looking and waiting

    /**
     * Gives the work a name, to find it by when it hangs or fails. While the result is pending, {@link EventLoop#dump}
     * lists it with its age. The nearest name also stands in the message of a timeout, of an unhandled rejection, and
     * of the report of cancelled work that does not stop.
     *
     * <pre>{@code
     * loadUser(7).named("load user 7").timeout(ofSeconds(2)); // No result within PT2S for "load user 7"
     * }</pre>
     *
     * <p>The result is listed by the current loop, or off any loop by this promise's, which keeps it from being
     * collected until it settles. Cancelling it withdraws from this promise, as for any other step.
     *
     * @param name any text. It is shown on one line, and cut after 200 characters.
     * @return a promise with the same outcome
     */
    default Promise<T> named(String name) {
        return Named.of(cell(), required(name, "name"));
    }

    /** {@return where this promise stands now} */
    default State state() {
        return Outcomes.state(cell().peek());
    }

    /**
     * {@return the value, without waiting}
     *
     * @throws IllegalStateException unless this promise is fulfilled
     */
    default T resultNow() {
        return Outcomes.<T>valueNow(cell().peek());
    }

    /**
     * {@return the error, without waiting} Looking does not count as handling it (E3).
     *
     * @throws IllegalStateException unless this promise is rejected or cancelled
     */
    default Throwable exceptionNow() {
        return Outcomes.errorNow(cell().peek());
    }

    /**
     * {@link Async#await} without checked exceptions: those come inside a {@link CompletionException}, and unchecked
     * ones as they are (E1). An interrupt comes the same way, and leaves the thread's flag set.
     *
     * @throws IllegalStateException in a plain handler or task (A2)
     */
    default T join() {
        return Waiter.join(cell());
    }

    /**
     * {@return a future of this outcome} It is a consumer: cancelling it, or completing it from outside, withdraws from
     * this promise. If this promise has settled, the future is complete already. Otherwise it is completed, and its
     * stages that are not async are run:
     *
     * <ul>
     *   <li>Called on a loop: on that loop. There, the untimed {@code join} and {@code get} of the future and of those
     *       chained to it suspend a body with a thread, and elsewhere throw {@link IllegalStateException}, in place of
     *       hanging the loop. Futures from {@code allOf} and {@code anyOf} have no such guard.
     *   <li>Called off any loop: on a thread that runs no loop and no other future meanwhile, so stages may block.
     * </ul>
     */
    default CompletableFuture<T> toCompletableFuture() {
        return Bridges.toCompletableFuture(cell());
    }

    /**
     * Like {@link #toCompletableFuture()}, and completes the future in a task of the executor, even if this promise has
     * settled. That never happens inside this call or the one that settles. If the executor refuses, the future fails
     * with its exception.
     *
     * @return a future of this outcome
     */
    default CompletableFuture<T> toCompletableFuture(Executor completer) {
        return Bridges.toCompletableFuture(cell(), required(completer, "completer"));
    }

    /** Like {@link #toCompletableFuture()}, for Vavr. The errors that a {@link Try} can't hold are wrapped (E2). */
    default io.vavr.concurrent.Future<T> toVavrFuture() {
        return Bridges.toVavrFuture(cell());
    }

    private Cell<T> cell() {
        return (Cell<T>) this;
    }
}
