package dev.thenable.bench;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Builds several chains, and then settles them all. Each has eight different operators and lambdas, twice over, so that
 * no call site stays monomorphic. An operation is one step, attached and run.
 *
 * <p>A chain's number is its first value and its context, which one handler checks. CompletableFuture has nothing like
 * an {@link AsyncLocal}, and runs with no context beside it. Only the side's thread touches {@code seen}.
 */
@State(Scope.Thread)
@OperationsPerInvocation(ServiceChains.OPERATIONS)
public class ServiceChains extends Row {
    static final int OPERATIONS = 320_000;
    private static final int STEPS = 16;
    private static final int ADDED_BY_EIGHT_STEPS = 2;
    private static final int STEP_THAT_READS = 2;
    private static final AsyncLocal<Integer> LOCAL = AsyncLocal.create();

    @Param({"1", "8", "1000"})
    public int chains;

    @Param({"none", "asyncLocal", "wrapper"})
    public String context = "none";

    private boolean hasLocal;
    private @Nullable Handle wrapper;
    private int seen;

    @Setup
    public void chooseContext() {
        if (chains < 1 || chains > 1000 || OPERATIONS % (chains * STEPS) != 0) {
            throw new IllegalArgumentException(
                    chains + " chains would give a wrong score. Use a divisor of 20,000, up to 1,000.");
        }
        switch (context) {
            case "none" -> {}
            case "asyncLocal" -> hasLocal = true;
            case "wrapper" -> wrapper = AsyncLocal.propagate(Tenant::carry);
            default ->
                throw new IllegalArgumentException(
                        "No context is called " + context + ". Use none, asyncLocal or wrapper.");
        }
    }

    @TearDown
    public void removeWrapper() {
        if (wrapper != null) {
            wrapper.cancel();
        }
    }

    @Benchmark
    public void thenable(Loops.ThenableLoop side) throws Exception {
        List<Resolver<Integer>> heads = new ArrayList<>(chains);
        Batch.runRounds(side.loop, rounds(), expectedSum(), batch -> {
            Tally tally = new Tally(batch, chains);
            heads.clear();
            for (int i = 0; i < chains; i++) {
                if (hasLocal) {
                    heads.add(LOCAL.callWith(Numbers.of(i), () -> promiseChain(tally)));
                } else {
                    enterTenant(i);
                    heads.add(promiseChain(tally));
                }
            }
            leaveTenant();
            for (int i = 0; i < chains; i++) {
                heads.get(i).resolve(Numbers.of(i));
            }
        });
    }

    @Benchmark
    public void completableFuture(Loops.OneThread side) throws Exception {
        List<CompletableFuture<Integer>> heads = new ArrayList<>(chains);
        Batch.runRounds(side.executor, rounds(), expectedSum(), batch -> {
            Tally tally = new Tally(batch, chains);
            heads.clear();
            for (int i = 0; i < chains; i++) {
                enterTenant(i);
                heads.add(futureChain(tally));
            }
            leaveTenant();
            for (int i = 0; i < chains; i++) {
                heads.get(i).complete(Numbers.of(i));
            }
        });
    }

    private Resolver<Integer> promiseChain(Tally tally) {
        Resolver<Integer> head = Promise.resolver();
        Promise<Integer> tail = head.promise();
        for (int i = 0; i < STEPS; i++) {
            tail = switch (i % 8) {
                case 0 -> tail.map(Numbers::next);
                case 1 -> tail.then(n -> Promise.resolve(Numbers.next(n)));
                case 2 -> i == STEP_THAT_READS ? tail.tap(n -> read(n, hasLocal)) : tail.tap(n -> seen = n);
                case 3 -> tail.catchError(error -> -1);
                case 4 -> tail.andFinally(() -> seen++);
                case 5 -> tail.catchThen(error -> Promise.resolve(-1));
                case 6 -> tail.tapError(error -> seen--);
                default -> tail.catchError(IOException.class, error -> seen);
            };
        }
        tail.onSettled(tally::add);
        return head;
    }

    private CompletableFuture<Integer> futureChain(Tally tally) {
        CompletableFuture<Integer> head = new CompletableFuture<>();
        CompletableFuture<Integer> tail = head;
        for (int i = 0; i < STEPS; i++) {
            tail = switch (i % 8) {
                case 0 -> tail.thenApply(function(Numbers::next));
                case 1 -> tail.thenCompose(function((Integer n) -> CompletableFuture.completedFuture(Numbers.next(n))));
                case 2 ->
                    i == STEP_THAT_READS
                            ? tail.thenApply(function((Integer n) -> read(n, false)))
                            : tail.thenApply(function((Integer n) -> {
                                seen = n;
                                return n;
                            }));
                case 3 -> tail.exceptionally(function(error -> -1));
                case 4 -> tail.whenComplete(action((n, error) -> seen++));
                case 5 -> tail.exceptionallyCompose(function(error -> CompletableFuture.completedFuture(-1)));
                case 6 -> tail.whenComplete(action((n, error) -> seen -= error == null ? 0 : 1));
                default ->
                    tail.exceptionally(function((Throwable error) -> {
                        if (error.getCause() instanceof IOException) {
                            return seen;
                        }
                        throw new CompletionException(error);
                    }));
            };
        }
        var unused = tail.whenComplete(action(tally::add));
        return head;
    }

    /** A failure here becomes -1 in the next step, which spoils the sum. */
    private Integer read(Integer value, boolean fromLocal) {
        if (fromLocal || wrapper != null) {
            check(value - ADDED_BY_EIGHT_STEPS, requireNonNull(fromLocal ? LOCAL.get() : Tenant.CURRENT.get()));
        }
        return value;
    }

    private <A, R> Function<A, R> function(Function<A, R> callback) {
        return wrapper == null ? callback : new Tenant.CarriedFunction<>(callback);
    }

    private BiConsumer<@Nullable Integer, @Nullable Throwable> action(
            BiConsumer<@Nullable Integer, @Nullable Throwable> callback) {
        return wrapper == null ? callback : new Tenant.CarriedAction(callback);
    }

    private void enterTenant(int chain) {
        if (wrapper != null) {
            Tenant.CURRENT.set(Numbers.of(chain));
        }
    }

    private void leaveTenant() {
        if (wrapper != null) {
            Tenant.CURRENT.set(null);
        }
    }

    private int rounds() {
        return OPERATIONS / (chains * STEPS);
    }

    private int expectedSum() {
        return chains * (chains - 1) / 2 + chains * (STEPS / 8) * ADDED_BY_EIGHT_STEPS;
    }
}
