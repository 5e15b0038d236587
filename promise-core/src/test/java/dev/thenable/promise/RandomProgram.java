package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Async.runScope;

import dev.thenable.promise.Ledger.Resource;
import dev.thenable.promise.ProgramPart.Place;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncStream;
import io.vavr.control.Option;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Draws a tree of work, written as users write it. All the bodies are here, so that they are compiled both ways. */
@Threadless
final class RandomProgram {
    private enum Opener {
        BLOCKING,
        NAMED_BLOCKING,
        COMPUTE,
        BODY,
        BODY_WITH_BLOCKING,
        SLOW_BODY
    }

    private final Random random;
    private final boolean loopStaysOpen;
    private final RandomWaits waits;
    private final RandomItems items;
    private final RandomOutsiders outsiders;

    /** Whether the run can bear waits that take real time, which a virtual clock does not stand still for. */
    private final boolean withOutsiders;

    RandomProgram(Random random, boolean loopStaysOpen, boolean withOutsiders) {
        this.withOutsiders = withOutsiders;
        outsiders = new RandomOutsiders(random);
        this.loopStaysOpen = loopStaysOpen;
        this.random = random;
        waits = new RandomWaits(random);
        items = new RandomItems(random);
    }

    ProgramPart draw(int depth) {
        if (depth == 0) {
            return leaf();
        }
        ProgramPart inner = draw(depth - 1);
        return switch (random.nextInt(23)) {
            case 0 -> leaf();
            case 1, 2 -> using(inner);
            case 3, 4 -> tryFinally(inner);
            case 5, 6 -> retry(inner);
            case 7, 8 -> tryWithResources(inner);
            case 9 -> inARow(inner, draw(depth - 1), leaf());
            case 10 -> worker(items.draw(2), inner);
            case 11 -> scope(inner, draw(depth - 1));
            case 12 -> circle(inner);
            case 13 -> generator(inner);
            case 14 -> pull(inner);
            case 15 -> timeout(inner);
            case 16 -> cancel(inner);
            case 17 -> RandomItems.select(inner, draw(depth - 1));
            case 18 -> queue(inner);
            case 19 -> allSettled(inner, draw(depth - 1));
            case 20 -> mapConcurrent(inner, leaf());
            case 21 -> shared(inner);
            default -> then(inner, draw(depth - 1));
        };
    }

    private ProgramPart leaf() {
        return switch (random.nextInt(withOutsiders ? 12 : 9)) {
            case 0 -> inARow(RandomWaits.blocking(random.nextInt(8), random.nextInt(3) == 0));
            case 1, 2, 3 -> receive(items.draw(3));
            case 4 -> cancel(retry(RandomWaits.callback(random.nextInt(3), true, random.nextBoolean())));
            case 9, 10 -> outsiders.draw();
            case 11 -> outsiders.unawaited();
            default -> waits.draw();
        };
    }

    // Bodies

    private static ProgramPart inARow(ProgramPart... steps) {
        return new ProgramPart(
                "inARow" + List.of(steps),
                place -> async(() -> {
                    try (Resource block = place.open("body")) {
                        for (ProgramPart step : steps) {
                            await(step.start(place.inside(block)));
                        }
                    }
                }));
    }

    /** One that goes on to wait for ever shows a cancellation that its catch has swallowed. */
    private ProgramPart retry(ProgramPart attempt) {
        ProgramPart afterwards = random.nextBoolean() ? RandomWaits.forever() : waits.draw();
        return new ProgramPart(
                "retry(" + attempt + ", " + afterwards + ")",
                place -> async(() -> {
                    for (int tries = 0; tries < 3; tries++) {
                        try {
                            await(attempt.start(place));
                            break;
                        } catch (IOException | TimeoutException error) {
                            place.ledger().received(error);
                        }
                        if (Async.isCancelled()) {
                            await(place.pause(1));
                            place.ledger().fault("a cancelled body got past an await");
                        }
                    }
                    await(afterwards.start(place));
                }));
    }

    /** What a thread or a body opens just as it is cancelled must still reach the {@code try} (A7). */
    private ProgramPart tryWithResources(ProgramPart inner) {
        int millis = random.nextInt(4);
        Opener opener = Opener.values()[random.nextInt(Opener.values().length)];
        return new ProgramPart(
                "try(" + opener + " " + millis + ", " + inner + ")",
                place -> async(() -> {
                    try (Resource resource = await(open(opener, millis, place))) {
                        await(inner.start(place.inside(resource)));
                    }
                }));
    }

    private static Promise<Resource> open(Opener opener, int millis, Place place) {
        Work<Resource> open = () -> {
            place.ambush().arrive(() -> {});
            return place.open("connection");
        };
        return switch (opener) {
            case BLOCKING -> Promise.blocking(open);
            case NAMED_BLOCKING -> Promise.blocking(open).named("open");
            case COMPUTE -> Promise.compute(open);
            case BODY -> async(() -> open.call());
            case BODY_WITH_BLOCKING -> async(() -> await(Promise.blocking(open)));
            case SLOW_BODY ->
                async(() -> {
                    await(place.pause(millis));
                    return open.call();
                });
        };
    }

    /** Its cleanup never fails, since Java's own {@code finally} would then drop the earlier error. */
    private ProgramPart tryFinally(ProgramPart inner) {
        int cleaning = random.nextInt(4);
        return new ProgramPart(
                "tryFinally(" + inner + ", " + cleaning + ")",
                place -> async(() -> {
                    Resource block = place.open("finally");
                    try {
                        await(inner.start(place.inside(block)));
                    } finally {
                        Promise<?> cleanup = cleanUp(place, block, cleaning);
                        try {
                            await(cleanup);
                        } catch (CancellationException cancelled) {
                            await(cleanup);
                        }
                    }
                }));
    }

    /** A cancellation that comes while a {@code finally} awaits is thrown from that await (A3), so callers wait again. */
    private static Promise<?> cleanUp(Place place, Resource block, int millis) {
        Promise<?> cleanup = Promise.resolve().finallyThen(() -> place.release(block, millis, false));
        cleanup.onSettled((value, error) -> {});
        return cleanup;
    }

    private static ProgramPart worker(ProgramPart next, ProgramPart perItem) {
        return new ProgramPart(
                "worker(" + next + ", " + perItem + ")",
                place -> async(() -> {
                    for (int round = 0; round < 2; round++) {
                        try {
                            RandomItems.receive(await(next.start(place)), place.ledger());
                        } catch (TimeoutException idle) {
                            continue;
                        }
                        await(perItem.start(place));
                    }
                }));
    }

    private ProgramPart receive(ProgramPart item) {
        return switch (random.nextInt(4)) {
            case 0 ->
                new ProgramPart(
                        "thenAccept(" + item + ")",
                        place -> item.start(place).thenAccept(value -> RandomItems.receive(value, place.ledger())));
            case 1 ->
                new ProgramPart(
                        "usingItem(" + item + ")",
                        place -> Promise.using(item.start(place), value -> place.pause(1), value -> {
                            RandomItems.receive(value, place.ledger());
                            return Promise.resolve();
                        }));
            default ->
                new ProgramPart(
                        "await(" + item + ")",
                        place -> async(() -> RandomItems.receive(await(item.start(place)), place.ledger())));
        };
    }

    // Scopes

    private static ProgramPart scope(ProgramPart forked, ProgramPart owned) {
        return new ProgramPart(
                "scope(" + forked + ", " + owned + ")",
                place -> runScope(scope -> {
                    scope.own(owned.start(place));
                    scope.fork(() -> await(forked.start(place)));
                }));
    }

    private ProgramPart circle(ProgramPart beside) {
        int size = 2 + random.nextInt(2);
        List<EndingTest.Link> links = List.of(EndingTest.Link.values());
        EndingTest.Link link = links.get(random.nextInt(links.size()));
        return new ProgramPart(
                "circle(" + size + ", " + link + ", " + beside + ")",
                place -> runScope(scope -> {
                    List<Promise<?>> ring = new ArrayList<>();
                    for (int i = 0; i < size; i++) {
                        int next = (i + 1) % size;
                        ring.add(scope.fork(() -> {
                            Resource block = place.open("circle");
                            try {
                                await(place.pause(1));
                                await(link.to.apply(ring.get(next)));
                            } finally {
                                Promise<?> cleanup = cleanUp(place, block, 1);
                                try {
                                    await(cleanup);
                                } catch (CancellationException cancelled) {
                                    await(cleanup);
                                }
                            }
                        }));
                    }
                    scope.own(beside.start(place));
                }));
    }

    // Streams

    /** The producer has more than the queue holds, so each side waits for the other. */
    private ProgramPart queue(ProgramPart perItem) {
        int millis = random.nextInt(4);
        return new ProgramPart(
                "queue(" + millis + ", " + perItem + ")",
                place -> runScope(scope -> {
                    AsyncQueue<Integer> queue = AsyncQueue.bounded(1);
                    scope.fork(() -> {
                        await(place.pause(millis));
                        for (int item = 0; item < 3; item++) {
                            await(queue.put(item));
                        }
                        queue.close();
                    });
                    scope.own(queue.stream().forEachThen(item -> item == 0 ? perItem.start(place) : place.pause(1)));
                }));
    }

    private ProgramPart generator(ProgramPart perItem) {
        int limit = 1 + random.nextInt(2);
        return new ProgramPart(
                "generator(" + limit + ", " + perItem + ")",
                place -> AsyncStream.<Integer>generate(out -> {
                            Resource block = place.open("generator");
                            try {
                                out.emit(1);
                                await(place.pause(2));
                                out.emit(2);
                            } finally {
                                Promise<?> cleanup = cleanUp(place, block, 2);
                                try {
                                    await(cleanup);
                                } catch (CancellationException cancelled) {
                                    await(cleanup);
                                }
                            }
                        })
                        .mapConcurrent(limit, item -> perItem.start(place))
                        .toList());
    }

    private ProgramPart pull(ProgramPart perItem) {
        int closing = random.nextInt(4);
        boolean fails = random.nextInt(6) == 0;
        return new ProgramPart("pull(%s, %d, fails %b)".formatted(perItem, closing, fails), place -> {
            Resource source = place.open("source");
            var pulls = new AtomicInteger();
            return AsyncStream.<Integer>pull(
                            () -> perItem.start(place.inside(source))
                                    .map(done -> Option.when(pulls.incrementAndGet() < 2, 1)),
                            () -> place.release(source, closing, fails))
                    .toList();
        });
    }

    // Chains

    private static ProgramPart then(ProgramPart first, ProgramPart second) {
        return new ProgramPart(
                "then(" + first + ", " + second + ")",
                place -> first.start(place).then(done -> second.start(place)));
    }

    /** It takes a cancellation by the closing loop for an outcome like any other, and waits no further (C4). */
    private ProgramPart allSettled(ProgramPart first, ProgramPart second) {
        return new ProgramPart("allSettled(" + first + ", " + second + ")", place -> {
            Place within = loopStaysOpen ? place.forgiving() : place.racing();
            return Promise.allSettled(List.<Promise<?>>of(first.start(within), second.start(within)));
        });
    }

    /** An operator that turns its failure into a value does not wait for the items that it has stopped (C4). */
    private ProgramPart mapConcurrent(ProgramPart first, ProgramPart others) {
        int limit = 1 + random.nextInt(2);
        return new ProgramPart(
                "mapConcurrent(%d, %s, %s)".formatted(limit, first, others),
                place -> Promise.mapConcurrent(
                        List.of(first, others, others),
                        limit,
                        part -> part.start(place.mayLose() ? place.detached() : place)));
    }

    /** A second caller gives up on the same promise. The error is that of the one who stays, if it is anybody's. */
    private ProgramPart shared(ProgramPart inner) {
        int millis = random.nextInt(6);
        return new ProgramPart("shared(" + inner + ", " + millis + ")", place -> {
            Promise<?> work = inner.start(place.racing());
            Promise<?> patient = async(() -> await(work));
            work.timeout(place.world().time(millis)).onSettled((value, error) -> {});
            return patient;
        });
    }

    private ProgramPart using(ProgramPart use) {
        int acquiring = random.nextInt(6);
        int releasing = random.nextInt(4);
        boolean fails = random.nextInt(6) == 0;
        return new ProgramPart(
                "using(%d, %s, %d, fails %b)".formatted(acquiring, use, releasing, fails),
                place -> Promise.using(
                        place.pause(acquiring).map(slept -> place.open("using")),
                        held -> use.start(place.inside(held)),
                        held -> place.release(held, releasing, fails)));
    }

    private ProgramPart timeout(ProgramPart inner) {
        int millis = random.nextInt(10);
        return new ProgramPart(
                "timeout(" + inner + ", " + millis + ")",
                place -> inner.start(place.detached()).timeout(place.world().time(millis)));
    }

    private ProgramPart cancel(ProgramPart inner) {
        Ambush.Plan plan = Ambush.Plan.draw(random, 10);
        return new ProgramPart("cancel(" + inner + ", " + plan + ")", place -> {
            var ambush = new Ambush(place.world(), plan, place.ambush());
            Promise<?> work = inner.start(place.under(ambush));
            ambush.arm(work::cancel);
            return work;
        });
    }
}
