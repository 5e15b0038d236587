package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.EventLoopGroup;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.testing.ChildJvm;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What needs a JVM of its own, because it exhausts, hangs or ends it. Each child prints what it saw. */
class TroubledJvmLimitsTest {
    private static String run(Class<?> main, List<String> options, String... args) throws Exception {
        List<String> all = new ArrayList<>(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
        all.addAll(options);
        return ChildJvm.run(main, all, ofSeconds(50), args);
    }

    /** In a child: counted by work that is slow on a busy machine, but not hung. */
    private static final AtomicInteger steps = new AtomicInteger();

    /** The value, the name of the error, or "hung". */
    private static String outcomeOf(Promise<?> promise) {
        var settled = new CompletableFuture<String>();
        promise.onSettled((value, error) -> settled.complete(
                error == null ? String.valueOf(value) : error.getClass().getSimpleName()));
        for (int before = -1; !settled.isDone() && before != steps.get(); ) {
            before = steps.get();
            settled.copy().completeOnTimeout("", 10, SECONDS).join();
        }
        return settled.getNow("hung");
    }

    @Test
    void e1_runningOutOfMemoryRejectsThePromiseAndTheLoopGoesOn() throws Exception {
        assertThat(run(FullHeap.class, List.of("-Xmx16m")).lines())
                .contains(
                        "handler: OutOfMemoryError, then alive",
                        "body: OutOfMemoryError, then alive",
                        "blocking: OutOfMemoryError, then alive",
                        "compute: OutOfMemoryError, then alive");
    }

    static final class FullHeap {
        private record Link(Link next) {}

        private static volatile Link hoard;
        private static volatile boolean armed;
        private static volatile boolean full;

        public static void main(String[] args) throws Exception {
            for (String place : List.of("handler", "body", "blocking", "compute")) {
                EventLoop loop = EventLoop.create();
                loop.setErrorHandler(error -> {});
                outcomeOf(start(loop, place, () -> Integer.parseInt("fails, to load the classes")));
                armed = false;
                full = false;
                Promise<?> promise = start(loop, place, FullHeap::fillHeap);
                promise.onSettled((value, error) -> {});
                armed = true;
                while (!full) {
                    Thread.onSpinWait();
                }
                // The length of the shortage, during which the library has to deal with the error.
                for (long end = System.nanoTime() + 150_000_000; System.nanoTime() - end < 0; ) {
                    Thread.onSpinWait();
                }
                hoard = null;
                System.out.println(
                        place + ": " + outcomeOf(promise) + ", then " + outcomeOf(async(loop, () -> "alive")));
            }
            Runtime.getRuntime().halt(0);
        }

        private static Promise<?> start(EventLoop loop, String place, Work<Object> work) {
            var started = new CompletableFuture<Promise<?>>();
            loop.execute(() -> started.complete(
                    switch (place) {
                        case "handler" -> Promise.resolve().map(nothing -> work.call());
                        case "body" -> Promise.resolve().then(nothing -> async(work));
                        case "blocking" -> Promise.blocking(work);
                        default -> Promise.compute(work);
                    }));
            return started.join();
        }

        private static Object fillHeap() {
            while (!armed) {
                Thread.onSpinWait();
            }
            try {
                while (true) {
                    hoard = new Link(hoard);
                }
            } finally {
                full = true;
            }
        }
    }

    /** A virtual thread moves its frames to the heap whenever it suspends, so it would fill that instead. */
    @Test
    @EnabledForJreRange(maxVersion = 20)
    void e1_aStackOverflowInABodyThatAwaitsAtEachLevelRejectsIt() throws Exception {
        assertOverflows("descend", 3, "StackOverflowError");
    }

    @Tag("slow")
    @Test
    @EnabledForJreRange(maxVersion = 20)
    void e1_aStackOverflowRejectsItsBodyWhereverInAnAwaitItStrikes() throws Exception {
        assertOverflows("descend", 40, "StackOverflowError");
    }

    @Test
    void e1_awaitsThatOverflowAtEveryPointLeaveTheBodyAbleToAwait() throws Exception {
        assertOverflows("back off", 3, "awaited after overflows");
    }

    private static void assertOverflows(String how, int paddings, String outcome) throws Exception {
        assertThat(run(DeepBody.class, List.of("-Xss256k"), how, String.valueOf(paddings))
                        .lines()
                        .filter(line -> line.startsWith("overflow")))
                .hasSize(4 * paddings)
                .allMatch(line -> line.endsWith(": " + outcome + ", then alive, idle true, reports []"));
    }

    static final class DeepBody {
        /** Awaiting starts this many frames from the end of the stack, since awaits higher up only take time. */
        private static final int MARGIN = 400;

        public static void main(String[] args) {
            Map<String, Supplier<Promise<?>>> steps = Map.of(
                    "map", () -> Promise.resolve(0).map(zero -> zero),
                    "sleep", () -> Promise.sleep(Duration.ZERO),
                    "async", () -> async(() -> 0),
                    "blocking", () -> Promise.blocking(() -> 0));
            steps.forEach((name, step) -> {
                for (int padding = 0; padding < Integer.parseInt(args[1]); padding++) {
                    String seen = overflow(args[0], step, padding);
                    System.out.println("overflow in " + name + " " + padding + ": " + seen);
                    if (seen.contains("hung")) {
                        Runtime.getRuntime().halt(0);
                    }
                }
            });
            Runtime.getRuntime().halt(0);
        }

        private static String overflow(String how, Supplier<Promise<?>> step, int padding) {
            List<Throwable> reports = new CopyOnWriteArrayList<>();
            EventLoop loop = EventLoop.builder().stallThreshold(ofHours(1)).build();
            loop.setErrorHandler(reports::add);
            String outcome = outcomeOf(async(loop, () -> {
                await(step.get()); // a class that fails to initialise for lack of stack is lost for good
                return how.equals("descend")
                        ? startNearTheEnd(step, padding, new int[1])
                        : backOffUntilAwaitFits(step, padding);
            }));
            if (outcome.equals("hung")) {
                return outcome;
            }
            String afterwards = outcomeOf(
                    Promise.startOn(loop, () -> Promise.sleep(ofMillis(1))).map(slept -> "alive"));
            return outcome + ", then " + afterwards + ", idle " + loop.closeGracefully(ofSeconds(2)) + ", reports "
                    + reports;
        }

        /** Runs into the end of the stack, backs off by the margin, and descends again, now awaiting. */
        @SuppressWarnings("InfiniteRecursion")
        private static int startNearTheEnd(Supplier<Promise<?>> step, int padding, int[] unwound) throws Exception {
            try {
                return startNearTheEnd(step, padding, unwound) + 1;
            } catch (StackOverflowError overflow) {
                if (++unwound[0] != MARGIN) {
                    throw overflow;
                }
            }
            return pad(step, padding, 0, 0);
        }

        private static String backOffUntilAwaitFits(Supplier<Promise<?>> step, int padding) throws Exception {
            int[] attempts = {0};
            awaitAtTheEnd(step, padding, attempts);
            return attempts[0] > 1 ? "awaited after overflows" : "awaited at once";
        }

        /** Runs into the end of the stack, and tries to await in each frame on the way back. */
        @SuppressWarnings("InfiniteRecursion")
        private static void awaitAtTheEnd(Supplier<Promise<?>> step, int padding, int[] attempts) throws Exception {
            try {
                awaitAtTheEnd(step, padding, attempts);
            } catch (StackOverflowError overflow) {
                attempts[0]++;
                awaitBelow(step, padding);
            }
        }

        private static Object awaitBelow(Supplier<Promise<?>> step, int frames) throws Exception {
            return frames == 0 ? await(step.get()) : awaitBelow(step, frames - 1);
        }

        /** Its frame differs in size from that of {@code descend}, so each padding moves the point of overflow. */
        private static int pad(Supplier<Promise<?>> step, int frames, long first, long second) throws Exception {
            return frames == 0 ? descend(step) : pad(step, frames - 1, second, first) + 1;
        }

        @SuppressWarnings("InfiniteRecursion")
        private static int descend(Supplier<Promise<?>> step) throws Exception {
            await(step.get());
            steps.incrementAndGet();
            return descend(step) + 1;
        }
    }

    @Test
    void e3_reportsGoToSystemErrWhenLoggingFails() throws Exception {
        assertThat(run(BrokenLogger.class, List.of())).contains("from a task", "from a promise", "from a handler");
    }

    static final class BrokenLogger {
        public static void main(String[] args) {
            Arrays.stream(Logger.getLogger("").getHandlers()).forEach(Logger.getLogger("")::removeHandler);
            Logger.getLogger("").addHandler(new StreamHandler() {
                @Override
                public synchronized void publish(LogRecord entry) {
                    throw new NoClassDefFoundError("the logger is broken");
                }
            });
            try (EventLoop plain = EventLoop.create();
                    EventLoop custom = EventLoop.create()) {
                plain.execute(() -> {
                    throw new IllegalStateException("from a task");
                });
                plain.execute(() -> Promise.reject(new IOException("from a promise")));
                custom.setErrorHandler(error -> {
                    throw new IllegalStateException("from a handler");
                });
                custom.execute(() -> Promise.reject(new IOException()));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"return", "exit", "exit on the loop", "exit in the handler", "exit, and again in the handler"})
    void e3_aRejectionJustBeforeTheJvmExitsIsReportedOnce(String how) throws Exception {
        List<String> lines = run(LastWords.class, List.of(), how).lines().toList();

        assertThat(lines).containsOnlyOnce("handled: to a custom handler").noneMatch(line -> line.contains("caught"));
        if (!how.endsWith("in the handler")) {
            assertThat(lines).containsOnlyOnce("Caused by: java.io.IOException: to the default handler");
        }
    }

    static final class LastWords {
        public static void main(String[] args) throws Exception {
            String how = args[0];
            EventLoop loop = EventLoop.create();
            Promise.reject(new IOException("to the default handler")); // of the shared loop
            loop.setErrorHandler(report -> {
                System.out.println("handled: " + report.getCause().getMessage());
                if (how.endsWith("in the handler")) {
                    System.exit(0);
                }
            });
            async(loop, () -> {
                        Promise.reject(new IOException("to a custom handler"));
                        Promise.reject(new IOException("caught")).catchAccept(error -> {});
                    })
                    .join();
            async(EventLoop.shared(), () -> {}).join();
            switch (how) {
                case "return" -> loop.close();
                case "exit on the loop" -> loop.execute(() -> System.exit(0));
                case "exit in the handler" -> {} // the open loop keeps the JVM alive until the report is due
                default -> System.exit(0);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void a1_bodiesStartInsideComputeIfAbsentThoughEveryCarrierIsPinned(int carriers) throws Exception {
        List<String> options = List.of(
                "-Djdk.virtualThreadScheduler.parallelism=" + carriers,
                "-Djdk.virtualThreadScheduler.maxPoolSize=" + carriers);

        assertThat(run(PromiseCaches.class, options).lines()).contains("flat: [4950, 4950]", "nested: [4950, 4950]");
    }

    static final class PromiseCaches {
        public static void main(String[] args) {
            EventLoopGroup group = EventLoopGroup.create(2);
            for (int depth : List.of(1, 3)) {
                List<Promise<Integer>> sums = Stream.generate(() -> async(group.next(), () -> sumOfLookups(depth)))
                        .limit(2)
                        .toList();
                System.out.println((depth == 1 ? "flat: " : "nested: ") + outcomeOf(Promise.gather(sums)));
            }
            Runtime.getRuntime().halt(0);
        }

        private static int sumOfLookups(int depth) throws Exception {
            List<Map<Integer, Promise<Integer>>> caches = new ArrayList<>();
            for (int i = 0; i < depth; i++) {
                caches.add(new ConcurrentHashMap<>());
            }
            int sum = 0;
            for (int key = 0; key < 100; key++) {
                sum += await(lookUp(caches, key));
            }
            return sum;
        }

        private static Promise<Integer> lookUp(List<Map<Integer, Promise<Integer>>> caches, int key) {
            return caches.isEmpty()
                    ? Promise.resolve(key)
                    : caches.get(0)
                            .computeIfAbsent(
                                    key, missing -> async(() -> await(lookUp(caches.subList(1, caches.size()), key))));
        }
    }

    @Test
    void e5_theStallReportNamesAMonitorOrAClassInitialiserThatTheStarterOfABodyHolds() throws Exception {
        List<String> lines = run(HeldByStarter.class, List.of()).lines().toList();

        assertThat(lines).anyMatch(line -> line.startsWith("first: ") && line.contains("monitor"));
        assertThat(lines).anyMatch(line -> line.startsWith("second: ") && line.contains("class initialiser"));
    }

    static final class HeldByStarter {
        private static final Object LOCK = new Object();

        static final class Settings {
            static final Promise<String> LOADED = async(() -> "loaded");

            private Settings() {}
        }

        public static void main(String[] args) throws Exception {
            async(() -> {}).join(); // so that loading classes is not what stalls
            var first = stallOf(() -> {
                synchronized (LOCK) {
                    async(() -> {
                        synchronized (LOCK) {
                            return "entered";
                        }
                    });
                }
            });
            var second = stallOf(() -> Settings.LOADED.state());
            System.out.println("first: " + first.get(10, SECONDS));
            System.out.println("second: " + second.get(10, SECONDS));
            Runtime.getRuntime().halt(0);
        }

        private static CompletableFuture<String> stallOf(Runnable task) {
            var message = new CompletableFuture<String>();
            EventLoop loop = EventLoop.builder().stallThreshold(ofMillis(400)).build();
            loop.setErrorHandler(report -> message.complete(
                    report instanceof LoopStalledException ? report.getMessage().replace('\n', ' ') : "no stall"));
            loop.execute(task);
            return message.completeOnTimeout("no report", 5, SECONDS);
        }
    }
}
