package dev.thenable.promise;

import dev.thenable.promise.ProgramPart.Place;
import dev.thenable.stream.AsyncQueue;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** Waits that are ended from outside the loop, in real time. No timer and no hold keeps the loop open for them (L1). */
final class RandomOutsiders {
    private enum Source {
        CALLBACK,
        HOOKED_CALLBACK,
        FUTURE,
        QUEUE,
        STREAM,
        OTHER_LOOP;

        Promise<?> after(Duration delay, ProgramWorld world) {
            return switch (this) {
                case CALLBACK, HOOKED_CALLBACK -> {
                    Resolver<String> resolver = Promise.resolver();
                    if (this == HOOKED_CALLBACK) {
                        resolver.onCancel(() -> {});
                    }
                    world.unannounced(delay, () -> resolver.resolve("value"));
                    yield resolver.promise();
                }
                case FUTURE -> {
                    var future = new CompletableFuture<String>();
                    world.unannounced(delay, () -> future.complete("value"));
                    yield Promise.from(future);
                }
                case QUEUE, STREAM -> {
                    AsyncQueue<String> queue = AsyncQueue.unbounded();
                    world.unannounced(delay, () -> {
                        queue.offer("value");
                        queue.close();
                    });
                    yield this == QUEUE ? queue.take() : queue.stream().toList();
                }
                case OTHER_LOOP -> Promise.startOn(ProgramWorld.OTHER_LOOP, () -> Promise.sleep(delay));
            };
        }
    }

    private final Random random;

    RandomOutsiders(Random random) {
        this.random = random;
    }

    ProgramPart draw() {
        return draw(random.nextInt(3));
    }

    /** A chain that the program starts and forgets, so that only the loop knows of it. */
    ProgramPart unawaited() {
        ProgramPart chain = draw();
        return new ProgramPart("unawaited(" + chain + ")", place -> {
            Runnable ran = place.ledger().expectHandler();
            chain.start(place).thenAccept(value -> ran.run()).onSettled((value, closed) -> {});
            return Promise.resolve();
        });
    }

    private ProgramPart draw(int depth) {
        if (depth == 0) {
            Source source = Source.values()[random.nextInt(Source.values().length)];
            Duration delay = Duration.ofNanos(random.nextInt(6) * 300_000L);
            return new ProgramPart(
                    source + "(" + delay.toNanos() / 1000 + " us)", place -> source.after(delay, place.world()));
        }
        ProgramPart inner = draw(depth - 1);
        return switch (random.nextInt(10)) {
            case 0 -> through("shield", inner, Promise::shield);
            case 1 -> through("named", inner, wait -> wait.named("outsider"));
            case 2 -> through("follow", inner, wait -> Promise.create(resolver -> resolver.follow(wait)));
            case 3 -> through("andFinally", inner, wait -> wait.andFinally(() -> {}));
            case 4 -> through("twice", inner, wait -> Promise.gather(List.<Promise<?>>of(wait, wait)));
            case 5 -> through("viaOtherLoop", inner, wait -> Promise.startOn(ProgramWorld.OTHER_LOOP, () -> wait));
            case 6 ->
                both("gather", inner, draw(depth - 1), (one, two) -> Promise.gather(List.<Promise<?>>of(one, two)));
            case 7 -> both("race", inner, draw(depth - 1), (one, two) -> Promise.race(one, two));
            default -> {
                boolean looksOn = random.nextBoolean();
                yield new ProgramPart(
                        "recursion(" + inner + ", looks on " + looksOn + ")",
                        place -> rounds(4, inner, looksOn, place));
            }
        };
    }

    /** A look at an earlier round puts its promise back into the chain that it was taken out of. */
    private static Promise<?> rounds(int left, ProgramPart each, boolean looksOn, Place place) throws Exception {
        if (left == 1) {
            return each.code().start(place);
        }
        Promise<?> round = each.code().start(place).then(value -> rounds(left - 1, each, looksOn, place));
        if (looksOn && left == 3) {
            place.world().after(1, () -> round.onSettled((value, error) -> {}));
        }
        return round;
    }

    private static ProgramPart through(String name, ProgramPart inner, UnaryOperator<Promise<?>> operator) {
        return new ProgramPart(name + "(" + inner + ")", place -> operator.apply(inner.start(place)));
    }

    private static ProgramPart both(
            String name,
            ProgramPart first,
            ProgramPart second,
            BiFunction<Promise<?>, Promise<?>, Promise<?>> operator) {
        return new ProgramPart(
                name + "(" + first + ", " + second + ")",
                place -> operator.apply(first.start(place), second.start(place)));
    }
}
