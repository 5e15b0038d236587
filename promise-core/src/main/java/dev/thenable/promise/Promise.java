package dev.thenable.promise;

import static dev.thenable.loop.internal.support.Arguments.nanos;
import static dev.thenable.loop.internal.support.Arguments.positive;
import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.compute.Problem;
import dev.thenable.compute.RangeAction;
import dev.thenable.compute.RangeSolver;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.internal.body.Waiter;
import dev.thenable.promise.internal.bridge.Bridges;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Named;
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
import io.vavr.Tuple2;
import io.vavr.Tuple3;
import io.vavr.Tuple4;
import io.vavr.Tuple5;
import io.vavr.control.Try;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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
 * A value or an error that arrives later, as in JavaScript. A promise is pending until it <i>settles</i>, once: it is
 * <i>fulfilled</i> with a value or <i>rejected</i> with an error. The method that returns a promise has set its work
 * going; nothing needs to subscribe.
 *
 * <pre>{@code
 * Promise<String> page = loadUser(7)
 *         .then(user -> loadOrders(user).map(orders -> render(user, orders)))
 *         .timeout(ofSeconds(2))
 *         .catchError(TimeoutException.class, late -> "Try again later");
 * }</pre>
 *
 * <p>Make one with {@link #blocking(Work) blocking}, {@link #compute(Work) compute}, {@link #from(CompletionStage)
 * from}, {@link #create create} or {@link Async#async(Work) async}. Chain with {@link #then then} and {@link #map map},
 * combine with {@link #gather(Iterable) gather}, and get the value with {@link Async#await await} or {@link #join
 * join}. What follows holds for every method.
 *
 * <h2>Threads</h2>
 *
 * <p>Any thread may call any method. A <i>handler</i>, the function given to a method such as {@code then}, runs on the
 * <i>current loop</i>: the {@link EventLoop} of the code that handed it over, or the shared loop if that code was on
 * none. The one exception is a promise of an open hosted loop, whose handlers stay there when they come from no loop.
 * A handler never runs inside that call, nor inside the call that settles the promise. A loop runs one piece of code at
 * a time, in the order that JavaScript would, so state that only one loop uses needs no lock, and a handler must not
 * block. Handlers and offloaded work see the {@code AsyncLocal} values of the code that handed them over.
 *
 * <h2>Errors</h2>
 *
 * <p>Whatever a handler or work throws, checked exceptions and {@link Error}s too, rejects its promise, and later
 * handlers receive that very object. A rejection that has no consumer after one second, or when its loop closes or the
 * JVM exits, goes to the loop's error handler as an {@link UnhandledRejectionException}.
 *
 * <p>A value may be null. Any other null argument throws {@link NullPointerException} at the call. A function that must
 * return a promise, and returns null, causes a rejection. A negative duration counts as zero.
 *
 * <h2>Cancelling</h2>
 *
 * <p>{@link #cancel} rejects a promise with a {@link CancellationException}, which later handlers see as any other
 * error. The promise also <i>withdraws</i> from whatever it was waiting for: it stops being a <i>consumer</i> of it, as
 * each chained step, {@code await} and exported future is. A pending promise that loses its last consumer is cancelled
 * in turn. So cancelling the end of a chain stops all the work that only this chain wanted, and {@link #shield}
 * protects work that is to go on. Cleanup in {@link #andFinally andFinally}, {@link #finallyThen finallyThen} and
 * {@link #using(Promise, CheckedFunction1, CheckedFunction1) using} still runs, once, and innermost first. Closing a
 * loop cancels its sleeps, bodies and offloaded work, the chains that have cleanup, and any step whose handler it can
 * no longer run.
 *
 * @param <T> the type of the value
 */
@SuppressWarnings("exports") // users need not read JSpecify
public sealed interface Promise<T extends @Nullable Object> permits Cell {
    /** Where a promise stands, as {@link Promise#state} tells it. Only {@code PENDING} ever changes. */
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

    /**
     * {@return a promise that is already fulfilled with the value} Unlike in JavaScript, a value that is itself a
     * promise is not unwrapped.
     *
     * @param value may be null
     */
    static <T extends @Nullable Object> Promise<T> resolve(T value) {
        return Cell.fulfilled(value);
    }

    /** {@return a promise that is already fulfilled with null, for a step that has nothing to wait for} */
    static Promise<@Nullable Void> resolve() {
        return Cell.<@Nullable Void>fulfilled(null);
    }

    /**
     * {@return a promise that is already rejected with the error} If nothing consumes it, it is reported to the current
     * loop's error handler, unless the error is a {@link CancellationException}.
     */
    static <T extends @Nullable Object> Promise<T> reject(Throwable error) {
        return Cell.rejected(required(error, "error"), Loop.current());
    }

    /**
     * Turns a callback API into a promise, as JavaScript's {@code new Promise(...)} does. When another call is chained
     * to this one, give the type: {@code Promise.<User>create(...).map(...)}.
     *
     * <pre>{@code
     * Promise<User> user = Promise.create(resolver -> findUser(7, resolver::complete));
     * }</pre>
     *
     * <p>Cancelling stops the work only if {@code start} says how, with {@link Resolver#onCancel}.
     *
     * @param start runs inside this call, on the calling thread. It starts the work, and passes the resolver to
     *     whatever will settle it, on any thread. If it throws, the promise is rejected; if the promise was decided
     *     already, the error goes to the loop's error handler.
     * @return the resolver's promise
     */
    static <T extends @Nullable Object> Promise<T> create(CheckedConsumer<Resolver<T>> start) {
        return Resolver.start(required(start, "start"));
    }

    /**
     * {@return the resolver of a new, pending promise} Use it in place of {@link #create create} to keep the resolver
     * in a field or a map until the answer comes.
     */
    static <T extends @Nullable Object> Resolver<T> resolver() {
        return new Resolver<>();
    }

    /**
     * Waits without holding a thread. Cancelling removes the timer, and closing the loop cancels the promise.
     *
     * <pre>{@code
     * Promise<User> later = Promise.sleep(ofSeconds(1)).then(slept -> loadUser(7));
     * }</pre>
     *
     * @return a promise that is fulfilled with null after the delay, by the current loop's clock, and never early
     */
    static Promise<@Nullable Void> sleep(Duration delay) {
        return Sleep.start(Loop.current(), nanos(delay, "delay"));
    }

    /**
     * Starts a chain on the given loop, so that the handlers it registers run there. This is how other threads reach
     * state that belongs to a loop.
     *
     * <pre>{@code
     * Promise<Void> cached = Promise.startOn(loop, () -> loadUser(7).thenAccept(users::add));
     * }</pre>
     *
     * <p>Cancelled before its turn, {@code start} never runs. Later, cancelling withdraws from the promise that it
     * returned.
     *
     * @param start runs as a task of the loop, never inside this call
     * @return a promise of the outcome of {@code start}'s promise, or of what {@code start} throws. It is rejected with
     *     {@link java.util.concurrent.RejectedExecutionException} if the loop is closed or its queue is full.
     */
    static <T extends @Nullable Object> Promise<T> startOn(
            EventLoop loop, Callable<? extends Promise<? extends T>> start) {
        return Step.startOn(Loop.behind(loop), required(start, "start"));
    }

    /**
     * Runs work that blocks, such as a JDBC call, off the loop. The library's pool has up to 512 daemon threads, and
     * further work waits its turn.
     *
     * <pre>{@code
     * Promise<InetAddress> address = Promise.blocking(() -> InetAddress.getByName("example.com"));
     * }</pre>
     *
     * <p>Cancelling rejects the promise at once, and work that is queued never starts. Work that has begun is never
     * interrupted, since that would close a channel or a database that others share. It runs on, and can ask
     * {@link Async#isCancelled}. Cleanup and a cancelled {@code await} wait until it has returned. An error that it then
     * throws goes to the loop's error handler, which is also told if it has not returned after 5 seconds. For a wait
     * that only an interrupt ends, use {@link #blockingInterruptibly(Work)}.
     *
     * @param work runs on no loop, at the same time as the caller's, so it must not touch that loop's state
     * @return a promise of what the work returns or throws
     */
    static <T extends @Nullable Object> Promise<T> blocking(Work<? extends T> work) {
        return Promise.<T>blocking(work, Pools.BLOCKING);
    }

    /** Like {@link #blocking(Work)}, for work without a value. */
    static Promise<@Nullable Void> blocking(CheckedRunnable work) {
        return blocking(work, Pools.BLOCKING);
    }

    /**
     * Like {@link #blocking(Work)}, on the given executor. If that refuses the work, the promise is rejected with what
     * it threw.
     */
    static <T extends @Nullable Object> Promise<T> blocking(Work<? extends T> work, Executor executor) {
        return Blocking.start(UserCode.work(work, "work"), required(executor, "executor"));
    }

    /** Like {@link #blocking(Work, Executor)}, for work without a value. */
    static Promise<@Nullable Void> blocking(CheckedRunnable work, Executor executor) {
        return Blocking.<@Nullable Void>start(UserCode.action(work, "work"), required(executor, "executor"));
    }

    /**
     * Like {@link #blocking(Work)}, and cancelling interrupts the work. It is for waits such as {@code queue.take()} and
     * {@code future.get()}. An interrupt also closes any NIO channel that the thread is using, and makes some JDBC
     * drivers close their database.
     *
     * <pre>{@code
     * BlockingQueue<String> inbox = new LinkedBlockingQueue<>();
     * Promise<String> message = Promise.blockingInterruptibly(inbox::take);
     * }</pre>
     *
     * <p>An error that the work throws after the interrupt is not reported.
     *
     * @return a promise of what the work returns or throws
     */
    static <T extends @Nullable Object> Promise<T> blockingInterruptibly(Work<? extends T> work) {
        return Promise.<T>blockingInterruptibly(work, Pools.BLOCKING);
    }

    /** Like {@link #blockingInterruptibly(Work)}, for work without a value. */
    static Promise<@Nullable Void> blockingInterruptibly(CheckedRunnable work) {
        return blockingInterruptibly(work, Pools.BLOCKING);
    }

    /**
     * Like {@link #blockingInterruptibly(Work)}, on the given executor. If that refuses the work, the promise is
     * rejected.
     */
    static <T extends @Nullable Object> Promise<T> blockingInterruptibly(Work<? extends T> work, Executor executor) {
        return Blocking.startInterruptibly(UserCode.work(work, "work"), required(executor, "executor"));
    }

    /** Like {@link #blockingInterruptibly(Work, Executor)}, for work without a value. */
    static Promise<@Nullable Void> blockingInterruptibly(CheckedRunnable work, Executor executor) {
        return Blocking.<@Nullable Void>startInterruptibly(
                UserCode.action(work, "work"), required(executor, "executor"));
    }

    /**
     * Turns a {@link CompletableFuture}, or any other stage, into a promise. Its handlers run on their loop, whichever
     * thread completes the stage.
     *
     * <pre>{@code
     * Promise<HttpResponse<String>> response = Promise.from(client.sendAsync(request, BodyHandlers.ofString()));
     * }</pre>
     *
     * <p>Cancelling calls {@code cancel(true)} on a {@code CompletableFuture} that nothing else waits on: no other promise
     * of {@code from}, no dependent stage and no thread. Any other stage is left alone, since it can't tell who waits.
     *
     * @return a promise of the stage's value or error, without the {@link CompletionException} around an error
     */
    static <T extends @Nullable Object> Promise<T> from(CompletionStage<? extends T> stage) {
        return Bridges.<T>from(required(stage, "stage"));
    }

    /** Like {@link #from(CompletionStage)}, for Vavr's future. Its error is taken as it is, and it is never cancelled. */
    static <T extends @Nullable Object> Promise<T> from(io.vavr.concurrent.Future<? extends T> future) {
        return Bridges.<T>from(required(future, "future"));
    }

    /** {@return a promise that is already settled with the result's value or error} */
    static <T extends @Nullable Object> Promise<T> from(Try<? extends T> result) {
        return required(result, "result").isSuccess() ? Promise.<T>resolve(result.get()) : reject(result.getCause());
    }

    // CPU work

    /**
     * Runs one piece of CPU work off the loop. It runs on the library's own fork/join pool, which has one worker per
     * core, and never on the common pool. Cancelling is as for {@link #blocking(Work)}, so long work
     * should ask {@link Async#isCancelled} now and then.
     *
     * <pre>{@code
     * Promise<BigInteger> prime = Promise.compute(() -> BigInteger.probablePrime(2048, new Random()));
     * }</pre>
     *
     * @param work runs at the same time as the caller's loop, so it must not touch that loop's state
     * @return a promise of what the work returns or throws
     */
    static <T extends @Nullable Object> Promise<T> compute(Work<? extends T> work) {
        return Promise.<T>blocking(work, Pools.COMPUTE);
    }

    /** Like {@link #compute(Work)}, for work without a value. */
    static Promise<@Nullable Void> compute(CheckedRunnable work) {
        return blocking(work, Pools.COMPUTE);
    }

    /**
     * Like {@link #compute(Work)}, on the given pool. If that refuses the work, the promise is rejected with what it
     * threw.
     */
    static <T extends @Nullable Object> Promise<T> compute(Work<? extends T> work, ForkJoinPool pool) {
        return Promise.<T>blocking(work, required(pool, "pool"));
    }

    /** Like {@link #compute(Work, ForkJoinPool)}, for work without a value. */
    static Promise<@Nullable Void> compute(CheckedRunnable work, ForkJoinPool pool) {
        return blocking(work, required(pool, "pool"));
    }

    /**
     * Divides and conquers on all cores: splits a problem, solves its leaves, and combines the answers in order. All
     * three run on the pool of {@link #compute(Work)}, and the tree may have any depth. {@link Problem} has an example.
     *
     * <p>After a failure or a cancel no further leaf starts. Running leaves go on, and can ask
     * {@link Async#isCancelled}.
     *
     * @return a promise of the answer. It is rejected with the first error that a method of the problem throws, once
     *     the running leaves have returned.
     */
    static <T extends @Nullable Object> Promise<T> compute(Problem<T> problem) {
        return compute(problem, Pools.COMPUTE);
    }

    /**
     * Like {@link #compute(Problem)}, on the given pool. If that is shut down, the promise is rejected with
     * {@link java.util.concurrent.RejectedExecutionException}.
     */
    static <T extends @Nullable Object> Promise<T> compute(Problem<T> problem, ForkJoinPool pool) {
        return Computation.start(required(problem, "problem"), required(pool, "pool"));
    }

    /**
     * Solves a range of ints on all cores, such as the indices of a primitive array. Threads, failure and cancelling
     * are as for {@link #compute(Problem)}.
     *
     * <pre>{@code
     * Promise<Double> sum = Promise.compute(
     *         0, samples.length, (from, to) -> Arrays.stream(samples, from, to).sum(), Double::sum);
     * }</pre>
     *
     * <p>The range is split into at most 1,024 leaves, by its size alone, so the result is the same on every machine,
     * in floating point too. An empty range is one leaf. To choose the size of a leaf, use {@link Problem#range}.
     *
     * @param from the first int
     * @param to the end, exclusive
     * @param leaf gives the answer for one part, and is called on several threads at once
     * @param combine joins the answers of two neighbouring parts, the lower one first. It should be associative, and
     *     need not be commutative.
     * @return a promise of the answer for the whole range, or of the first error
     * @throws IllegalArgumentException if {@code from > to}
     */
    static <T extends @Nullable Object> Promise<T> compute(
            int from, int to, RangeSolver<T> leaf, BinaryOperator<T> combine) {
        return compute(Problem.range(from, to, Computation.defaultThreshold(from, to), leaf, combine));
    }

    /**
     * Like {@link #compute(int, int, RangeSolver, BinaryOperator)}, for work in place, such as filling an array. The
     * promise's handlers see all that the leaves wrote. {@link RangeAction} has an example.
     *
     * @throws IllegalArgumentException if {@code from > to}
     */
    static Promise<@Nullable Void> compute(int from, int to, RangeAction leaf) {
        required(leaf, "leaf");
        RangeSolver<@Nullable Void> solver = (start, end) -> {
            leaf.run(start, end);
            return null;
        };
        return Promise.<@Nullable Void>compute(from, to, solver, (left, right) -> null);
    }

    /**
     * Solves a problem's leaves on another engine, such as a cluster. The problem is split in full, and its answers are
     * combined in order, in this JVM, on the pool of {@link #compute(Work)}.
     *
     * <pre>{@code
     * Promise<Long> total = Promise.scatter(problem, 16, leaf -> Promise.blocking(leaf::solve, cluster));
     * }</pre>
     *
     * <p>After the first failure, or a cancel, it hands out no more leaves and withdraws from the unanswered ones.
     *
     * @param limit the most leaves that may be unanswered at a time
     * @param solveLeaf runs on the current loop. It sends one leaf away, and returns the promise of its answer.
     * @return a promise of the whole answer, or of the first error from splitting, solving or combining
     * @throws IllegalArgumentException if {@code limit} is below 1
     */
    static <T extends @Nullable Object> Promise<T> scatter(
            Problem<T> problem, int limit, CheckedFunction1<Problem<T>, Promise<T>> solveLeaf) {
        return Scatter.start(
                required(problem, "problem"), positive(limit, "limit"), UserCode.function(solveLeaf, "solveLeaf"));
    }

    // Many promises

    /**
     * Waits for all the values, as JavaScript's {@code Promise.all} does.
     *
     * <pre>{@code
     * Promise<List<User>> team = Promise.gather(List.of(loadUser(1), loadUser(2), loadUser(3)));
     * }</pre>
     *
     * <p>A failure cancels nothing: the other promises run on. Their errors, if they differ and have no other consumer,
     * are reported together to the loop's error handler, and values that were {@linkplain Resolver#handOver handed over}
     * are given back. To stop the others, use {@link #mapConcurrent mapConcurrent} or {@link Async#scope}. Cancelling
     * the result withdraws from them all.
     *
     * @param promises read in full inside this call
     * @return a promise of the values in input order, as an unmodifiable list that is empty if there are no promises.
     *     It is rejected with the first error, as soon as there is one.
     */
    static <T extends @Nullable Object> Promise<List<T>> gather(Iterable<? extends Promise<? extends T>> promises) {
        return Combinator.gather(promises);
    }

    /**
     * Like {@link #gather(Iterable)}, for promises with keys.
     *
     * <pre>{@code
     * Promise<Map<String, User>> team = Promise.gather(Map.of("lead", loadUser(1), "deputy", loadUser(2)));
     * }</pre>
     *
     * @param promises read in full inside this call
     * @return a promise of each key's value, as an unmodifiable map in the order of the given one
     */
    static <K extends @Nullable Object, V extends @Nullable Object> Promise<Map<K, V>> gather(
            Map<K, ? extends Promise<? extends V>> promises) {
        return Combinator.<K, Map<K, V>>gather(promises);
    }

    /**
     * Like {@link #gather(Iterable)}, for two promises of different types.
     *
     * <pre>{@code
     * Promise<String> page = Promise.gather(loadUser(7), fetch(url))
     *         .map(both -> both.apply((user, news) -> user.name() + ": " + news));
     * }</pre>
     */
    static <A extends @Nullable Object, B extends @Nullable Object> Promise<Tuple2<A, B>> gather(
            Promise<A> a, Promise<B> b) {
        return Combinator.tuple(a, b);
    }

    /** Like {@link #gather(Iterable)}, for three promises of different types. */
    static <A extends @Nullable Object, B extends @Nullable Object, C extends @Nullable Object>
            Promise<Tuple3<A, B, C>> gather(Promise<A> a, Promise<B> b, Promise<C> c) {
        return Combinator.tuple(a, b, c);
    }

    /** Like {@link #gather(Iterable)}, for four promises of different types. */
    static <
                    A extends @Nullable Object,
                    B extends @Nullable Object,
                    C extends @Nullable Object,
                    D extends @Nullable Object>
            Promise<Tuple4<A, B, C, D>> gather(Promise<A> a, Promise<B> b, Promise<C> c, Promise<D> d) {
        return Combinator.tuple(a, b, c, d);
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
        return Combinator.tuple(a, b, c, d, e);
    }

    /**
     * Starts work for each item, a limited number at a time, and gathers the values.
     *
     * <pre>{@code
     * Promise<List<String>> pages = Promise.mapConcurrent(urls, 8, url -> fetch(url));
     * }</pre>
     *
     * <p>After the first failure, or a cancel, it starts no more and withdraws from the work under way.
     *
     * @param items a collection is copied inside this call. Any other iterable is read on the current loop, as items
     *     are needed.
     * @param limit the most items that may be at work at a time. An item counts until work that a timeout inside it has
     *     stopped has ended too.
     * @param start runs on the current loop, never inside this call, and returns the promise of one item's value
     * @return a promise of the values in input order, as an unmodifiable list. It is rejected with the first error of
     *     an item's promise, of {@code start} or of reading the items.
     * @throws IllegalArgumentException if {@code limit} is below 1
     */
    static <A extends @Nullable Object, T extends @Nullable Object> Promise<List<T>> mapConcurrent(
            Iterable<A> items, int limit, CheckedFunction1<? super A, ? extends Promise<? extends T>> start) {
        return MapConcurrent.start(required(items, "items"), positive(limit, "limit"), required(start, "start"));
    }

    /**
     * Waits for every promise to settle, whether or not some fail. Cancelling the result withdraws from them all.
     *
     * <pre>{@code
     * Promise<Long> failures = Promise.allSettled(List.of(loadUser(1), loadUser(2)))
     *         .map(outcomes -> outcomes.stream().filter(Try::isFailure).count());
     * }</pre>
     *
     * @return a promise of the outcomes in input order, as an unmodifiable list. The errors that a {@link Try} can't
     *     hold are wrapped, as by {@link #settled}.
     */
    static <T extends @Nullable Object> Promise<List<Try<T>>> allSettled(
            Iterable<? extends Promise<? extends T>> promises) {
        return Combinator.allSettled(promises);
    }

    /**
     * Waits for the first value, and ignores failures until all have failed.
     *
     * <pre>{@code
     * Promise<String> page = Promise.any(urls.stream().map(mirror -> fetch(mirror)).toList());
     * }</pre>
     *
     * <p>The losers run on, and their errors count as handled. Cancelling the result withdraws from them all.
     *
     * @return a promise of the first value. If all are rejected, or there are none, it is rejected with an
     *     {@link AggregateException}.
     */
    static <T extends @Nullable Object> Promise<T> any(Iterable<? extends Promise<? extends T>> promises) {
        return Combinator.any(promises, AggregateException::new);
    }

    /** Like {@link #any(Iterable)}. */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    static <T extends @Nullable Object> Promise<T> any(Promise<? extends T>... promises) {
        return any(Arrays.asList(required(promises, "promises")));
    }

    /**
     * Waits for the first promise to settle, with a value or an error. Cancelling the result withdraws from them all.
     *
     * <pre>{@code
     * Promise<String> quickest = Promise.race(urls.stream().map(mirror -> fetch(mirror)).toList());
     * }</pre>
     *
     * <p>The losers run on, and their errors count as handled. A value that is {@linkplain Resolver#handOver handed
     * over} to a loser, such as a queue's item, is given back. To stop the losers use {@link #select(Iterable) select},
     * and for a time limit {@link #timeout timeout}.
     *
     * @return a promise of the first outcome. With no promises it is rejected with {@link IllegalArgumentException}.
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
     * <p>If several are ready the first wins, and a value that was {@linkplain Resolver#handOver handed over} to another,
     * such as a queue's item, is given back.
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
     * Tries work again until it succeeds or the policy gives up.
     *
     * <pre>{@code
     * Retry policy = Retry.attempts(5).backoff(ofMillis(100), ofSeconds(2));
     * Promise<String> page = Promise.retry(policy, () -> fetch(url).timeout(ofSeconds(1)));
     * }</pre>
     *
     * <p>A timeout inside {@code attempt} limits each try, and one on the result limits them all. Cancelling withdraws
     * from the current attempt or pause, and starts no more.
     *
     * @param attempt starts the work anew each time. It runs on the current loop, never inside this call, and a throw
     *     from it is a failed attempt.
     * @return a promise of the first value, or else of the last attempt's error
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
     * Promise<Void> polling = Promise.repeat(ofSeconds(5), () -> fetch(url).catchAccept(Throwable::printStackTrace));
     * }</pre>
     *
     * <p>Cancelling the result withdraws from the current run, and starts no more. {@link EventLoop#closeGracefully}
     * waits for a run that is under way, and not for the next one.
     *
     * @param pause even one of zero lets the loop's timers and tasks have their turn
     * @return a promise that is never fulfilled. The first run that fails, or throws, rejects it and ends the job.
     */
    static Promise<@Nullable Void> repeat(Duration pause, Callable<? extends Promise<?>> run) {
        return Repeating.start(nanos(pause, "pause"), required(run, "run"));
    }

    /**
     * Try-with-resources for promises: acquires a resource, uses it, and releases it exactly once, whatever happens.
     * Both functions run on the current loop.
     *
     * <pre>{@code
     * Promise<Integer> rows = Promise.using(
     *                 Promise.blocking(() -> pool.getConnection()),
     *                 connection -> Promise.blocking(() -> transfer(connection)),
     *                 connection -> Promise.blocking(connection::close))
     *         .timeout(ofSeconds(5));
     * }</pre>
     *
     * <p>Cancelling withdraws from the use, and the release waits until the work that this stopped has returned. It
     * never cancels the acquisition or the release: a resource that arrives after a cancel is released unused. So put a
     * {@link #timeout timeout} outside, where it covers all three steps.
     *
     * @param acquire the promise of the resource. If it is rejected, so is the result, and neither function runs.
     * @param use starts the work, and returns its promise
     * @param release runs when the use has ended, and returns the promise of the release
     * @return a promise of the use's outcome, which settles after the release. If the release fails, its error rejects
     *     the promise, or is added as suppressed to an error of the use.
     */
    static <R extends @Nullable Object, T extends @Nullable Object> Promise<T> using(
            Promise<R> acquire,
            CheckedFunction1<? super R, ? extends Promise<? extends T>> use,
            CheckedFunction1<? super R, ? extends Promise<?>> release) {
        return Using.<R, T>start(
                Cell.of(acquire, "acquire"), UserCode.function(use, "use"), required(release, "release"));
    }

    /**
     * Like {@link #using(Promise, CheckedFunction1, CheckedFunction1)}, and releases by {@code close()}, unless the
     * resource is null. That call runs on the loop, so it must be quick.
     */
    static <R extends @Nullable AutoCloseable, T extends @Nullable Object> Promise<T> using(
            Promise<R> acquire, CheckedFunction1<? super R, ? extends Promise<? extends T>> use) {
        return Promise.<R, T>using(acquire, use, Using::close);
    }

    // Chaining

    /**
     * Starts the next asynchronous step when this promise is fulfilled. For a step that gives a plain value, use
     * {@link #map map}.
     *
     * <pre>{@code
     * Promise<List<String>> orders = loadUser(7).then(user -> loadOrders(user));
     * }</pre>
     *
     * <p>Cancelling the result withdraws from this promise, and {@code next} never runs; or, if it has run, from the
     * promise that it returned.
     *
     * @param next runs on the current loop with the value, and not at all after an error
     * @return a promise of the outcome of {@code next}'s promise. It is rejected with this promise's error, with what
     *     {@code next} throws, or with {@link NullPointerException} if that returns null.
     */
    default <U extends @Nullable Object> Promise<U> then(
            CheckedFunction1<? super T, ? extends Promise<? extends U>> next) {
        return Step.<U>after(cell(), Step.THEN, required(next, "next"));
    }

    /**
     * Turns the value into another. Cancelling the result withdraws from this promise, and the function, if it has not
     * begun, never runs.
     *
     * <pre>{@code
     * Promise<String> name = loadUser(7).map(User::name);
     * }</pre>
     *
     * @param fn runs on the current loop with the value, and not at all after an error. If it returns a promise, use
     *     {@link #then then} instead.
     * @return a promise of what {@code fn} returns or throws, or of this promise's error
     */
    default <U extends @Nullable Object> Promise<U> map(CheckedFunction1<? super T, ? extends U> fn) {
        return Step.<U>after(cell(), Step.MAP, required(fn, "fn"));
    }

    /**
     * Like {@link #map map}, for an action without a result.
     *
     * @return a promise that is fulfilled with null after the action, or rejected with what it throws or with this
     *     promise's error
     */
    default Promise<@Nullable Void> thenAccept(CheckedConsumer<? super T> action) {
        return Step.<@Nullable Void>after(cell(), Step.THEN_ACCEPT, required(action, "action"));
    }

    /**
     * Like {@link #thenAccept thenAccept}, and passes the value on, as for logging. It waits for nothing that the
     * action starts.
     *
     * @return a promise of this promise's outcome, or of what the action throws
     */
    default Promise<T> tap(CheckedConsumer<? super T> action) {
        return Step.<T>after(cell(), Step.TAP, required(action, "action"));
    }

    /**
     * Recovers from an error with another asynchronous step: {@link #then then} for errors.
     *
     * <pre>{@code
     * Promise<String> page = fetch(url).catchThen(error -> fetch("https://example.com/fallback"));
     * }</pre>
     *
     * @param fallback runs on the current loop with any error, the {@link CancellationException} of a cancelled source
     *     too. It does not run after a value, or once the result has been cancelled.
     * @return a promise of this promise's value, or else of the outcome of {@code fallback}'s promise. It is rejected
     *     with what {@code fallback} throws, or with {@link NullPointerException} if that returns null.
     */
    default Promise<T> catchThen(CheckedFunction1<? super Throwable, ? extends Promise<? extends T>> fallback) {
        return Step.<T>after(cell(), Step.CATCH_THEN, required(fallback, "fallback"));
    }

    /** Like {@link #catchThen(CheckedFunction1)}, for errors of one type. Others pass by. */
    default <E extends Throwable> Promise<T> catchThen(
            Class<E> type, CheckedFunction1<? super E, ? extends Promise<? extends T>> fallback) {
        return Step.<T>after(cell(), Step.CATCH_THEN, Step.onlyFor(type, required(fallback, "fallback")));
    }

    /**
     * Recovers from an error with a value: {@link #map map} for errors.
     *
     * <pre>{@code
     * Promise<String> name = loadUser(7).map(User::name).catchError(error -> "guest");
     * }</pre>
     *
     * @param fallback runs on the current loop with any error, the {@link CancellationException} of a cancelled source
     *     too. It does not run after a value, or once the result has been cancelled.
     * @return a promise of this promise's value, or else of what {@code fallback} returns or throws
     */
    default Promise<T> catchError(CheckedFunction1<? super Throwable, ? extends T> fallback) {
        return Step.<T>after(cell(), Step.CATCH_ERROR, required(fallback, "fallback"));
    }

    /** Like {@link #catchError(CheckedFunction1)}, for errors of one type. Others pass by. */
    default <E extends Throwable> Promise<T> catchError(
            Class<E> type, CheckedFunction1<? super E, ? extends T> fallback) {
        return Step.<T>after(cell(), Step.CATCH_ERROR, Step.onlyFor(type, required(fallback, "fallback")));
    }

    /**
     * Like {@link #catchError(CheckedFunction1)}, for an action without a result. It is the usual end of a chain that
     * nobody awaits.
     *
     * @return a promise that is fulfilled with null, after a value or an error, unless the action throws
     */
    default Promise<@Nullable Void> catchAccept(CheckedConsumer<? super Throwable> action) {
        return Step.<@Nullable Void>after(cell(), Step.CATCH_ACCEPT, required(action, "action"));
    }

    /**
     * Like {@link #catchAccept catchAccept}, and passes the outcome on, as for logging. The error still needs handling
     * further on.
     *
     * @return a promise of this promise's outcome, or of what the action throws
     */
    default Promise<T> tapError(CheckedConsumer<? super Throwable> action) {
        return Step.<T>after(cell(), Step.TAP_ERROR, required(action, "action"));
    }

    /**
     * Runs cleanup whatever happens, as JavaScript's {@code finally} does.
     *
     * <pre>{@code
     * Promise<String> page = fetch(url).andFinally(() -> System.out.println("done"));
     * }</pre>
     *
     * <p>The action runs exactly once: when this promise settles, or when the result is cancelled. If a cancel or a
     * timeout has stopped bodies or threads, it runs after they have returned. It waits for nothing that the action
     * starts; {@link #finallyThen finallyThen} does.
     *
     * @param action runs on the current loop, or on the shared one if that has closed by then
     * @return a promise of this promise's outcome, unless the action throws: that error replaces it, or, if the result
     *     has been cancelled, goes to the loop's error handler
     */
    default Promise<T> andFinally(CheckedRunnable action) {
        return Finally.withoutWaiting(cell(), required(action, "action"));
    }

    /**
     * Like {@link #andFinally andFinally}, for cleanup that is itself asynchronous. Cancelling the result never cancels
     * the cleanup.
     *
     * <pre>{@code
     * Promise<Void> served = serve().finallyThen(() -> saveState());
     * }</pre>
     *
     * @return a promise that waits for the action's promise, and then has this promise's outcome. An error of the
     *     action or of its promise replaces that outcome.
     */
    default Promise<T> finallyThen(Callable<? extends Promise<?>> action) {
        return Finally.waiting(cell(), required(action, "action"));
    }

    /**
     * {@return a promise that is fulfilled with this promise's outcome, value or error} A {@link Try} can't hold an
     * {@code InterruptedException}, {@code LinkageError}, {@code ThreadDeath} or {@code VirtualMachineError}, so those
     * come inside an {@link ExecutionException}. Cancelling the result withdraws from this promise.
     */
    default Promise<Try<T>> settled() {
        return Step.settled(cell());
    }

    /**
     * Ends a chain by handing its outcome to callback code. That handles a rejection. The callback is a consumer that
     * never withdraws; {@link Callback} has an example. It runs once, and never inside this call:
     *
     * <ul>
     *   <li>Called on a loop: on that loop, or on the shared one if that has closed by then.
     *   <li>Called off any loop: on a thread that runs no loop, so it may block. Such callbacks run one at a time, in
     *       the order of settling. When one has been blocked for a few milliseconds, another thread takes over the rest.
     * </ul>
     *
     * @param callback what it throws goes to the current loop's error handler
     */
    default void onSettled(Callback<? super T> callback) {
        Bridges.<T>onSettled(cell(), callback);
    }

    /**
     * Like {@link #onSettled(Callback)}, and runs the callback in a task of the executor. If that refuses, the callback
     * gets its exception, on a thread that runs no loop. Giving an {@link EventLoop} is the same as calling on that loop.
     *
     * <pre>{@code
     * loadUser(7).onSettled((user, error) -> System.out.println(user), ForkJoinPool.commonPool());
     * }</pre>
     */
    default void onSettled(Callback<? super T> callback, Executor executor) {
        Bridges.<T>onSettled(cell(), callback, required(executor, "executor"));
    }

    // Cancelling

    /**
     * Limits the wait for this promise. At the limit it withdraws from this promise, so the work stops, unless it is
     * shielded or another consumer still wants it. Cancelling the result withdraws too.
     *
     * <pre>{@code
     * Promise<String> page = fetch(url).timeout(ofSeconds(2));
     * }</pre>
     *
     * <p>The rejection comes on time, however long the work takes to stop. A value that comes too late is given
     * back if it was {@linkplain Resolver#handOver handed over}, as the library's items, sockets and files are. Any other
     * is dropped, so a resource that {@code blocking} opens belongs in {@link #using(Promise, CheckedFunction1) using}
     * or in a body's try-with-resources, with the timeout outside.
     *
     * @param limit counted from this call, by the current loop's clock
     * @return a promise of this promise's outcome, which is rejected with {@link TimeoutException} if this one is still
     *     pending at the limit
     */
    default Promise<T> timeout(Duration limit) {
        return Timeout.on(cell(), nanos(limit, "limit"));
    }

    /**
     * Protects work from the cancellation of its consumers. Cache or share the shield, so that one caller's timeout
     * does not stop the work for those who come later.
     *
     * <pre>{@code
     * Promise<User> admin = loadUser(1).shield();
     * admin.timeout(ofMillis(50)).catchAccept(late -> System.out.println("still loading"));
     * }</pre>
     *
     * @return a promise of the same outcome, which is not cancelled when its consumers withdraw. Calling
     *     {@link #cancel} on it rejects it, and leaves this promise running.
     */
    default Promise<T> shield() {
        return Shield.around(cell());
    }

    /**
     * Rejects this promise at once with a {@link CancellationException}, for all its consumers, and stops the work that
     * only it wanted. Timers are removed, queued work never starts, and a body's {@code await} throws.
     * A cancellation is not reported as unhandled.
     *
     * <pre>{@code
     * Promise<String> page = fetch(url).andFinally(() -> System.out.println("stopped"));
     * page.cancel();
     * }</pre>
     *
     * <p>Cleanup still runs. This call waits neither for that nor for the work to stop; {@link #andFinally andFinally}
     * does wait. Work that has not stopped after 5 seconds is reported to the loop's error handler.
     *
     * @return true if this call cancelled the promise, and false if it had settled already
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
     * <p>The result is listed by the current loop, or off any loop by this promise's.
     * Cancelling it withdraws from this promise, as for any other step.
     *
     * @param name any text. It is shown on one line, and cut after 200 characters.
     * @return a promise with the same outcome
     */
    default Promise<T> named(String name) {
        return Named.of(cell(), required(name, "name"));
    }

    /** {@return where this promise stands now} A pending promise may be settled by another thread at any moment. */
    default State state() {
        return Outcomes.state(cell().peek());
    }

    /**
     * {@return the value, without waiting}
     *
     * @throws IllegalStateException unless this promise is fulfilled. If it has an error, that is the cause.
     */
    default T resultNow() {
        return Outcomes.<T>valueNow(cell());
    }

    /**
     * {@return the error, without waiting} Looking does not count as handling it, so a rejection with no other consumer
     * is still reported.
     *
     * @throws IllegalStateException unless this promise is rejected or cancelled
     */
    default Throwable exceptionNow() {
        return Outcomes.errorNow(cell().peek());
    }

    /**
     * Waits for the value, as {@link Async#await} does, without checked exceptions. It suspends a body, and blocks a
     * thread that is outside any loop. An unchecked exception or an {@link Error} that rejected the promise is thrown
     * as it is.
     *
     * <pre>{@code
     * User user = loadUser(7).timeout(ofSeconds(2)).join();
     * }</pre>
     *
     * @return the value
     * @throws CompletionException around a checked exception that rejected the promise; or around an
     *     {@link InterruptedException} if the blocked thread is interrupted, which withdraws from this promise and
     *     leaves the thread's flag set
     * @throws CancellationException if this promise or the calling body is cancelled
     * @throws IllegalStateException in a plain handler or task, even if this promise has settled, or in a method that a
     *     {@link Threadless} body has called
     */
    default T join() {
        return Waiter.join(cell());
    }

    /**
     * {@return a future of this outcome} It is a consumer: cancelling it withdraws from this promise, and completing it
     * from outside, as {@code orTimeout} does, stops no work. If this promise has settled, the future is complete already. Otherwise it is completed, and its
     * stages that are not async are run:
     *
     * <ul>
     *   <li>Called on a loop: on that loop. There, the untimed {@code join} and {@code get} of the future and of those
     *       chained to it suspend a body with a thread, and elsewhere throw {@link IllegalStateException}, in place of
     *       hanging the loop. Futures from {@code allOf} and {@code anyOf} have no such guard.
     *   <li>Called off any loop: on a thread that runs no loop, so stages may block. Such futures are completed one at a
     *       time, in the order of settling, as {@link #onSettled(Callback) callbacks} are run.
     * </ul>
     *
     * <pre>{@code
     * CompletableFuture<String> name = loadUser(7).map(User::name).toCompletableFuture();
     * }</pre>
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

    /**
     * {@return a Vavr future of this outcome} It is a consumer, and is completed where {@link #toCompletableFuture()}
     * would be, but has no guard against waiting for it on the loop. The errors that a {@link Try} can't hold are
     * wrapped, as by {@link #settled}.
     */
    default io.vavr.concurrent.Future<T> toVavrFuture() {
        return Bridges.toVavrFuture(cell());
    }

    private Cell<T> cell() {
        return (Cell<T>) this;
    }
}
