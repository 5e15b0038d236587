package dev.thenable.promise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two threads meet on one promise, many times over, each round at a slightly different offset. */
class ContentionTest extends PromiseFixture {
    private static final int ROUNDS = 10_000;

    private final List<Resolver<Integer>> sources = new ArrayList<>();

    private void makeSources() throws Exception {
        test.run(() -> IntStream.range(0, ROUNDS).forEach(round -> sources.add(Promise.resolver())));
    }

    @ParameterizedTest(name = "registered on a loop: {0}")
    @ValueSource(booleans = {true, false})
    void t4_handlersKeepTheirOrderWhileAnotherThreadSettles(boolean onLoop) throws Exception {
        makeSources();
        List<Promise<String>> orders = new ArrayList<>();
        IntConsumer register = round -> {
            Promise<Integer> promise = sources.get(round).promise();
            StringBuilder order = new StringBuilder();
            orders.add(Promise.gather(IntStream.range(0, 4)
                            .mapToObj(i -> promise.map(value -> order.append(i)))
                            .toList())
                    .map(all -> order.toString()));
        };
        Executor registrar = onLoop ? test.loop() : Runnable::run;
        inStep(registrar, register, round -> sources.get(round).resolve(round));
        assertThat(orders.stream().map(Promise::join).distinct()).containsExactly("0123");
    }

    @Test
    void t4_aPlainThreadsHandlersKeepTheirOrderWhileTheirOwnLoopSettles() throws Exception {
        makeSources();
        List<Promise<String>> orders = new ArrayList<>();
        for (Resolver<Integer> source : sources.subList(0, 2_000)) {
            StringBuilder order = new StringBuilder();
            source.promise().map(value -> order.append(0));
            EventLoop.shared().execute(() -> source.resolve(1));
            source.promise().map(value -> order.append(1));
            orders.add(source.promise().map(value -> order.append(2).toString()));
        }
        assertThat(orders.stream().map(Promise::join).distinct()).containsExactly("012");
    }

    @Test
    void t3_ofTwoThreadsThatSettleOnePromiseExactlyOneWins() throws Exception {
        makeSources();
        boolean[] followed = new boolean[ROUNDS];
        boolean[] resolved = new boolean[ROUNDS];
        inStep(
                test.loop(),
                round -> followed[round] = sources.get(round).follow(Promise.resolve(1)),
                round -> resolved[round] = sources.get(round).resolve(2));
        assertThat(IntStream.range(0, ROUNDS))
                .allMatch(round -> followed[round] != resolved[round]
                        && sources.get(round).promise().join() == (followed[round] ? 1 : 2));
    }

    @Test
    void t3_gatherSeesInputsThatTwoThreadsSettle() throws Exception {
        makeSources();
        List<Resolver<Integer>> others =
                Stream.generate(Promise::<Integer>resolver).limit(ROUNDS).toList();
        List<Promise<Integer>> sums = test.call(() -> IntStream.range(0, ROUNDS)
                .mapToObj(round -> Promise.gather(
                                sources.get(round).promise(), others.get(round).promise())
                        .map(pair -> pair.apply(Integer::sum)))
                .toList());
        inStep(
                test.loop(),
                round -> sources.get(round).resolve(1),
                round -> others.get(round).resolve(2));
        assertThat(sums.stream().map(Promise::join).distinct()).containsExactly(3);
    }

    @Test
    @SuppressWarnings("ThreadPriorityCheck") // A blocking wait would consume the interrupt.
    void a2_anInterruptThatMeetsTheOutcomeIsThrownOrLeftSet() throws Exception {
        for (int round = 0; round < 500; round++) {
            Resolver<Integer> source = Promise.resolver();
            AtomicBoolean sent = new AtomicBoolean();
            FutureTask<Boolean> seenOnce = new FutureTask<>(() -> {
                Throwable error = errorOf(source.promise());
                while (!sent.get()) {
                    Thread.yield();
                }
                return error == null
                        ? Thread.interrupted()
                        : error instanceof InterruptedException && !Thread.interrupted();
            });
            Thread waiter = new Thread(seenOnce);
            waiter.start();
            spin(round * 4);
            List<Runnable> acts = Arrays.asList(waiter::interrupt, () -> source.resolve(1));
            Collections.rotate(acts, round);
            acts.forEach(Runnable::run);
            sent.set(true);
            assertThat(seenOnce.get()).as("round %d", round).isTrue();
        }
    }

    /** Runs each round of {@code first} on the executor and of {@code second} on a thread of its own, together. */
    private static void inStep(Executor executor, IntConsumer first, IntConsumer second) {
        AtomicInteger arrivals = new AtomicInteger();
        CompletableFuture.allOf(
                        CompletableFuture.runAsync(() -> play(second, arrivals, 31), task -> new Thread(task).start()),
                        CompletableFuture.runAsync(() -> play(first, arrivals, 7), executor))
                .join();
    }

    private static void play(IntConsumer side, AtomicInteger arrivals, int offsets) {
        for (int round = 0; round < ROUNDS; round++) {
            arrivals.incrementAndGet();
            // The wait is bounded, so that a machine with no core to spare loses overlap rather than minutes.
            for (int spins = 0; spins < 2_000 && arrivals.get() < 2 * (round + 1); spins++) {
                Thread.onSpinWait();
            }
            spin(round % offsets);
            side.accept(round);
        }
    }

    private static void spin(int times) {
        for (int i = 0; i < times; i++) {
            Thread.onSpinWait();
        }
    }
}
