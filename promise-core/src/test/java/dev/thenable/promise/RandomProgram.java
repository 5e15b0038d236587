package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Async.runScope;
import static dev.thenable.promise.Promise.State.PENDING;
import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncStream;
import io.vavr.control.Option;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/**
 * A tree of work, drawn from a seed, that records what happens to its resources and errors. It shares no promise
 * except within a circle, and has no {@code gather} or {@code race} that can leave an input running (C7).
 */
@Threadless
final class RandomProgram {
    private static final int DEPTH = 4;
    private static final Duration PATIENCE = ofSeconds(20);

    /** Work that has not started. {@code around} is the nearest resource that has to outlive it. */
    private interface Code {
        Promise<?> start(Resource around) throws Exception;
    }

    private record Node(String text, Code code) {
        Promise<?> start(Resource around) throws Exception {
            return code.start(around);
        }

        @Override
        public String toString() {
            return text;
        }
    }

    /** Anything with cleanup: what {@code using} acquires, a stream's source, or a body's {@code finally}. */
    private final class Resource {
        final String kind;
        final Resource around;
        boolean acquired;
        int releasesBegun;
        boolean released;

        Resource(String kind, Resource around) {
            this.kind = kind;
            this.around = around;
            resources.add(this);
        }

        Resource acquire() {
            acquired = true;
            return this;
        }

        Promise<?> release(int millis, boolean fails) {
            releasesBegun++;
            return pause(millis).thenAccept(slept -> finishRelease(fails));
        }

        void finishRelease(boolean fails) throws IOException {
            released = true;
            for (Resource outer = around; outer != null; outer = outer.around) {
                if (outer.releasesBegun > 0) {
                    faults.add(outer.kind + " was released before the " + kind + " inside it");
                }
            }
            if (fails) {
                throw inject();
            }
        }
    }

    private final Random random;
    private final AtomicInteger ended = new AtomicInteger();
    private final List<Resource> resources = new CopyOnWriteArrayList<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();
    private final List<Throwable> injected = new CopyOnWriteArrayList<>();
    private final List<Throwable> delivered = new CopyOnWriteArrayList<>();
    private final List<Throwable> reports = new CopyOnWriteArrayList<>();
    private final List<Promise<?>> started = new CopyOnWriteArrayList<>();

    /** What a millisecond of the program's text takes. */
    private final Duration tick;

    private RandomProgram(long seed, Duration tick) {
        random = new Random(seed);
        this.tick = tick;
    }

    static void checkInVirtualTime(long seed) {
        new RandomProgram(seed, ofMillis(1)).runInVirtualTime();
    }

    /** A hosted loop has no virtual time (H3), so the program is sped up, and the seed does not fix its timing. */
    static void checkOnAHost(long seed) throws InterruptedException {
        new RandomProgram(seed, ofNanos(50_000)).runOnAHost();
    }

    private void runInVirtualTime() {
        Node program = draw(DEPTH);
        int moment = random.nextInt(25);
        String stop = List.of("cancel", "close", "cancel and close").get(random.nextInt(3));
        String story = stop + " at " + moment + " ms: " + program;
        EventLoop loop =
                EventLoop.builder().virtualTime().stallThreshold(PATIENCE).build();
        loop.setErrorHandler(reports::add);
        try (loop) {
            async(loop, () -> {
                        Promise<?> root = start(program);
                        await(pause(moment));
                        if (stop.contains("cancel")) {
                            root.cancel();
                        }
                        if (stop.contains("close")) {
                            loop.close();
                        } else {
                            await(Promise.sleep(ofSeconds(10)));
                            assertThat(ended)
                                    .as("ends without a close. %s", story)
                                    .hasValue(1);
                            assertThat(loop.stats().timers())
                                    .as("timers. %s", story)
                                    .isZero();
                            assertThat(loop.stats().suspendedBodies())
                                    .as("bodies. %s", story)
                                    .isZero();
                        }
                    })
                    .join();
        }
        check(loop, story);
    }

    private void runOnAHost() throws InterruptedException {
        Node program = draw(DEPTH);
        int moment = random.nextInt(25);
        String stop = List.of("cancel", "close", "cancel and close", "shut down", "cancel and shut down")
                .get(random.nextInt(5));
        String story = stop + " at " + moment + " ticks, hosted: " + program;
        var stopped = new CountDownLatch(1);
        ExecutorService host = Executors.newSingleThreadExecutor();
        EventLoop loop = EventLoop.builder().host(host).stallThreshold(PATIENCE).build();
        loop.setErrorHandler(reports::add);
        try (loop) {
            loop.execute(() -> {
                Promise<?> root = start(program);
                loop.setTimeout(tick.multipliedBy(moment), () -> {
                    if (stop.contains("cancel")) {
                        root.cancel();
                    }
                    if (stop.contains("close")) {
                        loop.close();
                    } else if (stop.contains("shut down")) {
                        host.shutdown();
                    }
                    stopped.countDown();
                });
            });
            assertThat(stopped.await(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .as(story)
                    .isTrue();
            if (stop.equals("cancel")) {
                awaitRest(loop, story);
            } else if (stop.contains("shut down")) {
                assertThat(host.awaitTermination(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                        .as(story)
                        .isTrue();
            }
            closeFully(loop);
        } finally {
            host.shutdown();
        }
        check(loop, story);
    }

    private void awaitRest(EventLoop loop, String story) {
        Awaitility.await("rest without a close. " + story)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(1))
                .atMost(PATIENCE)
                .until(() -> ended.get() == 1
                        && loop.stats().timers() == 0
                        && loop.stats().suspendedBodies() == 0);
    }

    private Promise<?> start(Node program) {
        Promise<?> root;
        try {
            root = program.start(null).andFinally(ended::incrementAndGet);
        } catch (Exception error) {
            throw new AssertionError(program + " did not start", error);
        }
        root.tapError(delivered::add).onSettled((value, error) -> {});
        return root;
    }

    private void check(EventLoop loop, String story) {
        assertThat(ended).as("ends. %s", story).hasValue(1);
        assertThat(started).as("promises. %s", story).noneMatch(promise -> promise.state() == PENDING);
        if (loop.stats().holds() > 0) {
            // Nothing waits for a thread that a timeout gave up on (C6), and nor does closing.
            eventually().alias("threads. " + story).until(() -> loop.stats().holds() == 0);
        }
        assertThat(faults).as("order. %s", story).isEmpty();
        for (Resource resource : resources) {
            assertThat(resource.releasesBegun)
                    .as("releases of a %s. %s", resource.kind, story)
                    .isEqualTo(resource.acquired ? 1 : 0);
            assertThat(resource.released)
                    .as("a %s is released. %s", resource.kind, story)
                    .isEqualTo(resource.acquired);
        }
        assertThat(withCausesAndSuppressed()).as("errors seen. %s", story).containsAll(injected);
        assertThat(reports)
                .as("reports. %s", story)
                .allSatisfy(report -> assertThat(
                                report instanceof UnhandledRejectionException ? report.getCause() : report)
                        .isInstanceOfAny(IOException.class, TimeoutException.class, CancellationException.class));
    }

    private Set<Throwable> withCausesAndSuppressed() {
        Set<Throwable> seen = new HashSet<>();
        Deque<Throwable> left = new ArrayDeque<>(delivered);
        left.addAll(reports);
        for (Throwable error; (error = left.poll()) != null; ) {
            if (seen.add(error)) {
                left.addAll(List.of(error.getSuppressed()));
                Stream.ofNullable(error.getCause()).forEach(left::add);
            }
        }
        return seen;
    }

    private IOException inject() {
        var error = new IOException("error " + injected.size());
        injected.add(error);
        return error;
    }

    private Promise<Void> pause(int millis) {
        return Promise.sleep(tick.multipliedBy(millis));
    }

    private Node node(String text, Code code) {
        return new Node(text, around -> {
            Promise<?> promise = code.start(around);
            started.add(promise);
            return promise;
        });
    }

    private Node draw(int depth) {
        if (depth == 0) {
            return leaf();
        }
        return switch (random.nextInt(13)) {
            case 0 -> leaf();
            case 1, 2, 3 -> using(draw(depth - 1));
            case 4, 5 -> body(draw(depth - 1));
            case 6 -> scope(draw(depth - 1), draw(depth - 1));
            case 7 -> circle(draw(depth - 1));
            case 8 -> generator(draw(depth - 1));
            case 9 -> pull(draw(depth - 1));
            case 10 -> giveUp(draw(depth - 1));
            case 11 -> queue(draw(depth - 1));
            default -> sequence(draw(depth - 1), draw(depth - 1));
        };
    }

    private Node leaf() {
        int millis = random.nextInt(8);
        return switch (random.nextInt(5)) {
            case 0 -> node("forever", around -> Promise.sleep(ofHours(1)));
            case 1 ->
                node(
                        "fail(" + millis + ")",
                        around -> pause(millis).thenAccept(slept -> {
                            throw inject();
                        }));
            case 2 -> uninterruptible(millis, random.nextInt(3) == 0);
            default -> node("sleep(" + millis + ")", around -> pause(millis));
        };
    }

    /** In a body, since closing cancels those, and leaves a bare chain to its work. */
    private Node uninterruptible(int millis, boolean fails) {
        return node(
                "uninterruptible(%d, fails %b)".formatted(millis, fails),
                around -> async(() -> await(Promise.blocking(() -> {
                    Resource thread = new Resource("thread", around).acquire();
                    thread.releasesBegun++;
                    LockSupport.parkNanos(millis * 50_000L);
                    if (Thread.currentThread().isInterrupted()) {
                        faults.add("uninterruptible work was interrupted");
                    }
                    thread.finishRelease(fails);
                }))));
    }

    /** The producer has more than the queue holds, so each side waits for the other. */
    private Node queue(Node perItem) {
        int millis = random.nextInt(4);
        return node(
                "queue(" + millis + ", " + perItem + ")",
                around -> runScope(scope -> {
                    AsyncQueue<Integer> queue = AsyncQueue.bounded(1);
                    scope.fork(() -> {
                        await(pause(millis));
                        for (int item = 0; item < 3; item++) {
                            await(queue.put(item));
                        }
                        queue.close();
                    });
                    scope.own(queue.stream().forEachThen(item -> item == 0 ? perItem.start(around) : pause(1)));
                }));
    }

    private Node sequence(Node first, Node second) {
        return node(
                "then(" + first + ", " + second + ")",
                around -> first.start(around).then(done -> second.start(around)));
    }

    private Node using(Node use) {
        int acquiring = random.nextInt(6);
        int releasing = random.nextInt(4);
        boolean fails = random.nextInt(6) == 0;
        return node("using(%d, %s, %d, fails %b)".formatted(acquiring, use, releasing, fails), around -> {
            var resource = new Resource("using", around);
            return Promise.using(
                    pause(acquiring).map(slept -> resource.acquire()),
                    use::start,
                    held -> held.release(releasing, fails));
        });
    }

    /** Its cleanup never fails, since Java's own {@code finally} would then drop the earlier error. */
    private Node body(Node inner) {
        int cleaning = random.nextInt(4);
        return node(
                "body(" + inner + ", " + cleaning + ")",
                around -> async(() -> {
                    Resource block = new Resource("finally", around).acquire();
                    try {
                        // Not inside the block: a cancelled await throws without waiting for the end of what it
                        // awaited.
                        await(inner.start(around));
                    } finally {
                        Promise<?> cleanup = cleanUp(block, cleaning);
                        try {
                            await(cleanup);
                        } catch (CancellationException cancelled) {
                            await(cleanup);
                        }
                    }
                }));
    }

    /** A cancellation that comes while a {@code finally} awaits is thrown from that await (A3), so callers wait again. */
    private static Promise<?> cleanUp(Resource block, int millis) {
        Promise<?> cleanup = Promise.resolve().finallyThen(() -> block.release(millis, false));
        cleanup.onSettled((value, error) -> {});
        return cleanup;
    }

    private Node scope(Node forked, Node owned) {
        return node(
                "scope(" + forked + ", " + owned + ")",
                around -> runScope(scope -> {
                    scope.own(owned.start(around));
                    scope.fork(() -> await(forked.start(around)));
                }));
    }

    private Node circle(Node beside) {
        int size = 2 + random.nextInt(2);
        List<EndingTest.Link> links = List.of(EndingTest.Link.values());
        EndingTest.Link link = links.get(random.nextInt(links.size()));
        return node(
                "circle(" + size + ", " + link + ", " + beside + ")",
                around -> runScope(scope -> {
                    List<Promise<?>> ring = new ArrayList<>();
                    for (int i = 0; i < size; i++) {
                        int next = (i + 1) % size;
                        ring.add(scope.fork(() -> {
                            Resource block = new Resource("circle", around).acquire();
                            try {
                                await(pause(1));
                                await(link.to.apply(ring.get(next)));
                            } finally {
                                Promise<?> cleanup = cleanUp(block, 1);
                                try {
                                    await(cleanup);
                                } catch (CancellationException cancelled) {
                                    await(cleanup);
                                }
                            }
                        }));
                    }
                    scope.own(beside.start(around));
                }));
    }

    private Node generator(Node perItem) {
        int limit = 1 + random.nextInt(2);
        return node(
                "generator(" + limit + ", " + perItem + ")",
                around -> AsyncStream.<Integer>generate(out -> {
                            Resource block = new Resource("generator", around).acquire();
                            try {
                                out.emit(1);
                                await(pause(2));
                                out.emit(2);
                            } finally {
                                Promise<?> cleanup = cleanUp(block, 2);
                                try {
                                    await(cleanup);
                                } catch (CancellationException cancelled) {
                                    await(cleanup);
                                }
                            }
                        })
                        .mapConcurrent(limit, item -> perItem.start(around))
                        .toList());
    }

    private Node pull(Node perItem) {
        int closing = random.nextInt(4);
        boolean fails = random.nextInt(6) == 0;
        return node("pull(%s, %d, fails %b)".formatted(perItem, closing, fails), around -> {
            Resource source = new Resource("source", around).acquire();
            var pulls = new AtomicInteger();
            return AsyncStream.<Integer>pull(
                            () -> perItem.start(source).map(done -> Option.when(pulls.incrementAndGet() < 2, 1)),
                            () -> source.release(closing, fails))
                    .toList();
        });
    }

    /** A handler after a timeout or a cancel does not wait for the end of the work (C6), so nothing is around it. */
    private Node giveUp(Node inner) {
        int millis = random.nextInt(10);
        if (random.nextBoolean()) {
            return node(
                    "timeout(" + inner + ", " + millis + ")",
                    around -> inner.start(null).timeout(tick.multipliedBy(millis)));
        }
        return node("cancel(" + inner + ", " + millis + ")", around -> {
            Promise<?> work = inner.start(null);
            EventLoop.current().setTimeout(tick.multipliedBy(millis), work::cancel);
            return work;
        });
    }
}
