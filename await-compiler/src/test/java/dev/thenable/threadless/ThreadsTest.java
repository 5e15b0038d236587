package dev.thenable.threadless;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Async.runScope;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.TaskScope;
import dev.thenable.promise.Threadless;
import dev.thenable.promise.Work;
import dev.thenable.stream.AsyncStream;
import dev.thenable.stream.Emitter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Where threadless bodies run, alone and among bodies that have a thread. */
@Threadless
class ThreadsTest extends ThreadlessFixture {
    /** Code that reaches {@code async} in a variable keeps its thread. */
    enum Kind {
        THREADED,
        THREADLESS
    }

    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    private void note(String step) {
        log.add(step);
        threads.add(Thread.currentThread());
    }

    private Thread threadOf(String step) {
        return threads.get(log.indexOf(step));
    }

    private static <T> Promise<T> threaded(Work<T> code) {
        return async(code);
    }

    /** Asserts that each step that starts with the name ran where a body of that kind runs. */
    private void assertRanAs(Kind kind, String name) throws Exception {
        assertRanAs(kind, name, loopThread());
    }

    /** A threadless body runs on the thread of the code that starts it, and on the loop's once that has resumed it. */
    private void assertRanAs(Kind kind, String name, Thread starter) throws Exception {
        List<Thread> borrowed = List.of(loopThread(), starter);
        assertThat(IntStream.range(0, log.size())
                        .filter(i -> log.get(i).toString().startsWith(name))
                        .mapToObj(threads::get))
                .as(name)
                .isNotEmpty()
                .allMatch(thread -> borrowed.contains(thread) == (kind == Kind.THREADLESS));
    }

    @Test
    void w1_aHundredThousandBodiesAreAliveAtOnceOnOneThread() throws Exception {
        Set<Thread> used = new HashSet<>();
        List<Promise<Integer>> bodies = test.call(() -> IntStream.range(0, 100_000)
                .mapToObj(id -> Async.<Integer>async(() -> {
                    used.add(Thread.currentThread());
                    await(gate.promise());
                    used.add(Thread.currentThread());
                    return id;
                }))
                .toList());
        assertThat(suspendedBodies()).isEqualTo(100_000);
        assertThat(test.call(() -> threaded(() -> "admitted")).join()).isEqualTo("admitted");

        gate.resolve("open");

        assertThat(Promise.gather(bodies).join())
                .isEqualTo(IntStream.range(0, 100_000).boxed().toList());
        assertThat(used).containsExactly(loopThread());
        assertThat(suspendedBodies()).isZero();
    }

    @Test
    void w1_aBodyStaysOnItsLoopsThreadWhoeverSettlesWhatItAwaits() throws Exception {
        EventLoop other = test.newLoop(EventLoop.builder());
        Promise<Void> body = async(test.loop(), () -> {
            note("body starts");
            await(gate.promise());
            note("body after the test's thread");
            await(Promise.blocking(() -> 1));
            note("body after blocking");
            Promise.compute(() -> 1).join();
            note("body after compute");
            await(async(other, () -> await(pause())));
            note("body after another loop");
        });
        assertThat(suspendedBodies()).isOne();
        gate.resolve("open");
        body.join();

        assertThat(log).hasSize(5);
        assertRanAs(Kind.THREADLESS, "body");
    }

    private Promise<String> nest(Kind kind, String name, Work<Promise<String>> inner) {
        if (kind == Kind.THREADED) {
            return threaded(() -> {
                note(name + " starts");
                Promise<String> started = inner.call();
                note(name + " goes on");
                String value = await(started);
                note(name + " ends");
                return value;
            });
        }
        return async(() -> {
            note(name + " starts");
            Promise<String> started = inner.call();
            note(name + " goes on");
            String value = await(started);
            note(name + " ends");
            return value;
        });
    }

    static Stream<List<Kind>> triples() {
        return IntStream.range(0, 8)
                .mapToObj(bits -> Stream.of(1, 2, 4)
                        .map(bit -> (bits & bit) == 0 ? Kind.THREADED : Kind.THREADLESS)
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("triples")
    void w1_w2_nestedStartsKeepTheirOrderInAnyMixOfKinds(List<Kind> kinds) throws Exception {
        Promise<String> outer = test.call(() ->
                nest(kinds.get(0), "a", () -> nest(kinds.get(1), "b", () -> nest(kinds.get(2), "c", gate::promise))));
        assertThat(suspendedBodies()).isEqualTo(3);
        gate.resolve("open");

        assertThat(outer.join()).isEqualTo("open");
        assertThat(log)
                .containsExactly(
                        "a starts",
                        "b starts",
                        "c starts",
                        "c goes on",
                        "b goes on",
                        "a goes on",
                        "c ends",
                        "b ends",
                        "a ends");
        assertRanAs(kinds.get(0), "a");
        assertRanAs(kinds.get(1), "b", threadOf("a starts"));
        assertRanAs(kinds.get(2), "c", threadOf("b starts"));
    }

    private synchronized void noteLocked(String step) {
        note(step);
    }

    private Promise<?> start(Kind kind, Runnable code) {
        return kind == Kind.THREADED
                ? threaded(() -> {
                    code.run();
                    return true;
                })
                : async(() -> code.run());
    }

    @ParameterizedTest
    @EnumSource
    void w1_aBodyEntersTheMonitorsAndLocksThatItsStarterHolds(Kind starter) throws Exception {
        ReentrantLock lock = new ReentrantLock();
        test.call(() -> start(starter, () -> {
                    lock.lock();
                    try {
                        synchronized (this) {
                            async(() -> noteLocked("monitor"));
                            async(() -> note("lock " + lock.isHeldByCurrentThread()));
                            runScope(tasks -> tasks.fork(() -> noteLocked("fork")));
                        }
                    } finally {
                        lock.unlock();
                    }
                }))
                .join();

        assertThat(log).containsExactly("monitor", "lock true", "fork");
    }

    private static final class StartsInItsInitialiser {
        static final Promise<String> VALUE = async(() -> name());

        static String name() {
            return "initialised";
        }
    }

    @Test
    void w1_aBodyUsesTheClassThatABodyWithAThreadIsInitialising() throws Exception {
        assertThat(test.call(() -> threaded(() -> await(StartsInItsInitialiser.VALUE)))
                        .join())
                .isEqualTo("initialised");
    }

    @Test
    void w1_aGeneratorsFinallyEntersTheMonitorOfTheBodyThatClosesIt() throws Exception {
        test.call(() -> threaded(() -> {
                    AsyncStream<Integer> items = AsyncStream.generate(out -> {
                        try {
                            out.emit(1);
                        } finally {
                            noteLocked("finally");
                        }
                    });
                    await(items.next());
                    synchronized (this) {
                        items.close();
                        return log.add("closed");
                    }
                }))
                .join();

        assertThat(log).containsExactly("finally", "closed");
    }

    @Test
    void h2_onAHostedLoopEvenABodyWithAThreadStartsItOnTheHostsThread() throws Exception {
        ExecutorService host = Executors.newSingleThreadExecutor();
        try (EventLoop loop = EventLoop.builder().host(host).build()) {
            Thread ranOn = Promise.startOn(loop, () -> threaded(() -> await(async(() -> Thread.currentThread()))))
                    .join();

            assertThat(ranOn).isSameAs(host.submit(Thread::currentThread).get());
        } finally {
            host.shutdown();
        }
    }

    private void forkBothKinds(TaskScope scope) {
        Work<Void> withThread = () -> {
            try {
                return await(longSleep());
            } finally {
                await(pause());
                note("first rolled back");
            }
        };
        scope.fork(withThread);
        scope.fork(() -> {
            try {
                await(longSleep());
            } finally {
                await(pause());
                note("second rolled back");
            }
        });
        scope.fork(() -> {
            await(pause());
            throw boom;
        });
        note("scope forked");
    }

    @ParameterizedTest
    @EnumSource
    void w1_w2_aScopeOfEitherKindFailsAfterChildrenOfBothKindsHaveRolledBack(Kind kind) throws Exception {
        Promise<Void> scope = test.call(() -> {
            if (kind == Kind.THREADED) {
                return runScope(this::forkBothKinds);
            }
            return runScope(tasks -> forkBothKinds(tasks));
        });

        assertThatThrownBy(() -> await(scope)).isSameAs(boom);
        assertThat(log).containsExactly("scope forked", "first rolled back", "second rolled back");
        assertRanAs(kind, "scope");
        assertRanAs(Kind.THREADED, "first");
        assertRanAs(Kind.THREADLESS, "second");
    }

    @Test
    void w1_aLambdaHasNoThreadThoughAMethodReferenceBodyIsOnItsLine() throws Exception {
        test.call(() -> Promise.gather(async(this::noteReference), async(() -> note("lambda"))))
                .join();

        assertRanAs(Kind.THREADED, "reference");
        assertRanAs(Kind.THREADLESS, "lambda");
    }

    private void noteReference() {
        note("reference");
    }

    private void countWithThread(Emitter<Integer> out) throws Exception {
        try {
            for (int n = 1; n < 10; n++) {
                note("generator " + n);
                out.emit(n);
            }
        } finally {
            await(pause());
            note("generator ends");
        }
    }

    private AsyncStream<Integer> count(Kind kind) {
        if (kind == Kind.THREADED) {
            return AsyncStream.generate(this::countWithThread);
        }
        return AsyncStream.generate(out -> {
            try {
                for (int n = 1; n < 10; n++) {
                    note("generator " + n);
                    out.emit(n);
                }
            } finally {
                await(pause());
                note("generator ends");
            }
        });
    }

    private Promise<Boolean> consume(Kind kind, AsyncStream<Integer> items) {
        if (kind == Kind.THREADED) {
            return threaded(() -> {
                for (int n : items.awaitEach()) {
                    note("consumer " + n);
                }
                return true;
            });
        }
        return async(() -> {
            for (int n : items.awaitEach()) {
                note("consumer " + n);
            }
            return true;
        });
    }

    @ParameterizedTest
    @CsvSource({"THREADED,THREADED", "THREADED,THREADLESS", "THREADLESS,THREADED", "THREADLESS,THREADLESS"})
    void w1_w2_aGeneratorAndItsConsumerMayBeOfEitherKind(Kind generator, Kind consumer) throws Exception {
        test.call(() -> consume(consumer, count(generator).take(2))).join();

        assertThat(log)
                .filteredOn(step -> !step.equals("generator ends"))
                .containsExactly("generator 1", "consumer 1", "generator 2", "consumer 2");
        assertThat(log).containsOnlyOnce("generator ends");
        assertRanAs(generator, "generator", threadOf("consumer 1"));
        assertRanAs(consumer, "consumer");
    }

    private Promise<Integer> descend(int depth, int bottom) {
        return async(() -> {
            log.add(depth);
            return depth == bottom ? depth : await(descend(depth + 1, bottom));
        });
    }

    @Test
    void w5_twoHundredBodiesStartAtOnceAndTheNextInAMicrotask() throws Exception {
        test.run(() -> {
            test.loop().queueMicrotask(() -> log.add("earlier microtask"));
            descend(1, 202);
            log.add("caller");
            test.loop().queueMicrotask(() -> log.add("later microtask"));
        });

        assertThat(log.subList(0, 200))
                .isEqualTo(IntStream.rangeClosed(1, 200).boxed().toList());
        assertThat(log.subList(200, log.size()))
                .containsExactly("caller", "earlier microtask", 201, 202, "later microtask");
    }

    @Test
    void w5_bodiesThatHaveSuspendedOrThrownDoNotCount() throws Exception {
        test.run(() -> {
            for (int i = 0; i < 300; i++) {
                async(() -> await(gate.promise()));
                async(() -> {
                            throw boom;
                        })
                        .onSettled((value, error) -> {});
            }
            async(() -> log.add("body"));
            log.add("caller");
            gate.resolve("open");
        });

        assertThat(log).containsExactly("body", "caller");
    }

    @Test
    void w5_aBodyThatIsCancelledBeforeItsMicrotaskNeverStarts() throws Exception {
        test.run(() -> within(
                200,
                () -> async(() -> log.add("started"))
                        .andFinally(() -> log.add("ended"))
                        .cancel()));

        assertThat(log).containsExactly("ended");
    }

    private static void within(int bodies, Runnable code) {
        if (bodies == 0) {
            code.run();
        } else {
            async(() -> within(bodies - 1, code));
        }
    }

    private static Promise<Integer> depthOf(int levels) {
        return async(() -> levels == 0 ? 0 : 1 + await(depthOf(levels - 1)));
    }

    @Test
    void w5_recursionAMillionDeepDoesNotOverflow() {
        assertThat(Promise.startOn(test.loop(), () -> depthOf(1_000_000)).join())
                .isEqualTo(1_000_000);
    }
}
