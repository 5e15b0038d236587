package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Async.runScope;
import static dev.thenable.promise.Promise.State.PENDING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.stream.AsyncStream;
import io.vavr.control.Option;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A tree of work, drawn from a seed, that records what happens to its resources and errors. It shares no promise
 * except within a circle, and has no {@code gather} or {@code race} that can leave an input running (C7).
 */
@Threadless
final class RandomProgram {
    private static final int DEPTH = 4;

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
            return pause(millis).thenAccept(slept -> {
                released = true;
                for (Resource outer = around; outer != null; outer = outer.around) {
                    if (outer.releasesBegun > 0) {
                        faults.add(outer.kind + " was released before the " + kind + " inside it");
                    }
                }
                if (fails) {
                    throw inject();
                }
            });
        }
    }

    private final Random random;
    private final List<Resource> resources = new CopyOnWriteArrayList<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();
    private final List<Throwable> injected = new CopyOnWriteArrayList<>();
    private final List<Throwable> delivered = new CopyOnWriteArrayList<>();
    private final List<Throwable> reports = new CopyOnWriteArrayList<>();
    private final List<Promise<?>> started = new CopyOnWriteArrayList<>();

    RandomProgram(long seed) {
        random = new Random(seed);
    }

    void runAndCheck() {
        Node program = draw(DEPTH);
        int moment = random.nextInt(25);
        String stop = List.of("cancel", "close", "cancel and close").get(random.nextInt(3));
        String story = stop + " at " + moment + " ms: " + program;
        var ended = new AtomicInteger();
        EventLoop loop = EventLoop.builder().virtualTime().build();
        loop.setErrorHandler(reports::add);
        try (loop) {
            async(loop, () -> {
                        Promise<?> root = program.start(null).andFinally(ended::incrementAndGet);
                        Promise<?> watched = root.tapError(delivered::add);
                        watched.onSettled((value, error) -> {});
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

        assertThat(ended).as("ends. %s", story).hasValue(1);
        assertThat(started).as("promises. %s", story).noneMatch(promise -> promise.state() == PENDING);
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

    private static Promise<Void> pause(int millis) {
        return Promise.sleep(ofMillis(millis));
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
        return switch (random.nextInt(12)) {
            case 0 -> leaf();
            case 1, 2, 3 -> using(draw(depth - 1));
            case 4, 5 -> body(draw(depth - 1));
            case 6 -> scope(draw(depth - 1), draw(depth - 1));
            case 7 -> circle(draw(depth - 1));
            case 8 -> generator(draw(depth - 1));
            case 9 -> pull(draw(depth - 1));
            case 10 -> giveUp(draw(depth - 1));
            default -> sequence(draw(depth - 1), draw(depth - 1));
        };
    }

    private Node leaf() {
        int millis = random.nextInt(8);
        return switch (random.nextInt(4)) {
            case 0 -> node("forever", around -> Promise.sleep(ofHours(1)));
            case 1 ->
                node(
                        "fail(" + millis + ")",
                        around -> pause(millis).thenAccept(slept -> {
                            throw inject();
                        }));
            default -> node("sleep(" + millis + ")", around -> pause(millis));
        };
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
                    around -> inner.start(null).timeout(ofMillis(millis)));
        }
        return node("cancel(" + inner + ", " + millis + ")", around -> {
            Promise<?> work = inner.start(null);
            EventLoop.current().setTimeout(ofMillis(millis), work::cancel);
            return work;
        });
    }
}
