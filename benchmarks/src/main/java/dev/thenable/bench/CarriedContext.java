package dev.thenable.bench;

import static java.util.Objects.requireNonNull;

import dev.thenable.context.RequestContext;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.slf4j.MDC;
import org.slf4j.helpers.BasicMDCAdapter;
import org.slf4j.helpers.NOP_FallbackServiceProvider;
import org.slf4j.spi.MDCAdapter;

/**
 * The chains of {@link ServiceChains}, each built with an MDC of two entries and an OpenTelemetry context. Thenable
 * carries them with {@link RequestContext}, and each callback of a CompletableFuture is wrapped by hand. An operation is
 * one step, attached and run. One handler of each chain checks both contexts.
 */
@State(Scope.Thread)
@OperationsPerInvocation(CarriedContext.OPERATIONS)
public class CarriedContext extends Row {
    static final int OPERATIONS = 320_000;
    private static final int STEPS = 16;
    private static final int ADDED_BY_EIGHT_STEPS = 2;
    private static final int STEP_THAT_READS = 2;
    private static final ContextKey<Integer> TRACE = ContextKey.named("trace");
    private static final List<String> IDS =
            IntStream.range(0, 1000).mapToObj(Integer::toString).toList();

    /** Has an MDC and logs nothing. A logger on the class path would also start in the forks of the other rows. */
    public static final class OnlyMdc extends NOP_FallbackServiceProvider {
        private final MDCAdapter mdc = new BasicMDCAdapter();

        public OnlyMdc() {}

        @Override
        public MDCAdapter getMDCAdapter() {
            return mdc;
        }
    }

    @Param({"1", "8", "1000"})
    public int chains;

    private @Nullable Handle propagation;
    private int seen;

    @Setup
    public void propagate() {
        if (chains < 1 || chains > IDS.size() || OPERATIONS % (chains * STEPS) != 0) {
            throw new IllegalArgumentException(
                    chains + " chains would give a wrong score. Use a divisor of 20,000, up to 1,000.");
        }
        System.setProperty("slf4j.provider", OnlyMdc.class.getName());
        propagation = RequestContext.propagate();
    }

    @TearDown
    public void stopPropagating() {
        requireNonNull(propagation).cancel();
    }

    @Benchmark
    public void thenable(Loops.ThenableLoop side) throws Exception {
        List<Resolver<Integer>> heads = new ArrayList<>(chains);
        Batch.runRounds(side.loop, rounds(), expectedSum(), batch -> {
            Tally tally = new Tally(batch, chains);
            heads.clear();
            for (int i = 0; i < chains; i++) {
                heads.add(inRequest(i, () -> promiseChain(tally)));
            }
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
                heads.add(inRequest(i, () -> futureChain(tally)));
            }
            for (int i = 0; i < chains; i++) {
                heads.get(i).complete(Numbers.of(i));
            }
        });
    }

    @SuppressWarnings("try") // the scope is only there to be closed
    private static <T> T inRequest(int chain, Supplier<T> build) {
        MDC.put("request", IDS.get(chain));
        MDC.put("user", "ada");
        try (var scope = Context.root().with(TRACE, Numbers.of(chain)).makeCurrent()) {
            return build.get();
        } finally {
            setMdc(null);
        }
    }

    private Resolver<Integer> promiseChain(Tally tally) {
        Resolver<Integer> head = Promise.resolver();
        Promise<Integer> tail = head.promise();
        for (int i = 0; i < STEPS; i++) {
            tail = switch (i % 8) {
                case 0 -> tail.map(Numbers::next);
                case 1 -> tail.then(n -> Promise.resolve(Numbers.next(n)));
                case 2 -> i == STEP_THAT_READS ? tail.tap(n -> read(n)) : tail.tap(n -> seen = n);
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
                            ? tail.thenApply(function((Integer n) -> read(n)))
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
    private static Integer read(Integer value) {
        check(value - ADDED_BY_EIGHT_STEPS, requireNonNull(Context.current().get(TRACE)));
        check(value - ADDED_BY_EIGHT_STEPS, Integer.parseInt(MDC.get("request")));
        return value;
    }

    @SuppressWarnings("try")
    private static <A, R> Function<A, R> function(Function<A, R> callback) {
        Map<String, String> mdc = MDC.getCopyOfContextMap();
        Context trace = Context.current();
        return argument -> {
            Map<String, String> before = MDC.getCopyOfContextMap();
            setMdc(mdc);
            try (var scope = trace.makeCurrent()) {
                return callback.apply(argument);
            } finally {
                setMdc(before);
            }
        };
    }

    @SuppressWarnings("try")
    private static BiConsumer<@Nullable Integer, @Nullable Throwable> action(
            BiConsumer<@Nullable Integer, @Nullable Throwable> callback) {
        Map<String, String> mdc = MDC.getCopyOfContextMap();
        Context trace = Context.current();
        return (value, error) -> {
            Map<String, String> before = MDC.getCopyOfContextMap();
            setMdc(mdc);
            try (var scope = trace.makeCurrent()) {
                callback.accept(value, error);
            } finally {
                setMdc(before);
            }
        };
    }

    private static void setMdc(@Nullable Map<String, String> values) {
        MDC.setContextMap(values == null ? Map.of() : values);
    }

    private int rounds() {
        return OPERATIONS / (chains * STEPS);
    }

    private int expectedSum() {
        return chains * (chains - 1) / 2 + chains * (STEPS / 8) * ADDED_BY_EIGHT_STEPS;
    }
}
