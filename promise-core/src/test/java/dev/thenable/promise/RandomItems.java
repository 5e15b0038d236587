package dev.thenable.promise;

import dev.thenable.promise.Ledger.Item;
import dev.thenable.promise.ProgramPart.Place;
import dev.thenable.stream.AsyncStream;
import io.vavr.control.Try;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;

/** Promises whose value is in transit (C5): a source of items, behind operators that must pass them on or give them back. */
final class RandomItems {
    private enum Read {
        TAKE,
        POLL,
        NEXT;

        Promise<?> from(ProgramWorld world) {
            return switch (this) {
                case TAKE -> world.queue.take();
                case POLL -> world.queue.poll(world.time(2));
                case NEXT -> {
                    AsyncStream<Item> stream = world.queue.stream();
                    yield stream.next().andFinally(stream::close);
                }
            };
        }
    }

    private final Random random;

    RandomItems(Random random) {
        this.random = random;
    }

    /** Takes the items out of whatever such a promise gave. */
    static void receive(Object value, Ledger ledger) {
        if (value instanceof Item item) {
            item.received();
        } else if (value instanceof Try<?> result) {
            result.onSuccess(inner -> receive(inner, ledger)).onFailure(ledger::received);
        } else if (value instanceof Iterable<?> listOrOption) {
            listOrOption.forEach(inner -> receive(inner, ledger));
        }
    }

    ProgramPart draw(int depth) {
        if (depth == 0 || random.nextInt(5) == 0) {
            return source();
        }
        ProgramPart inner = draw(depth - 1);
        int millis = random.nextInt(5);
        return switch (random.nextInt(17)) {
            case 0, 1 ->
                through(
                        "timeout " + millis,
                        inner,
                        (item, place) -> item.timeout(place.world().time(millis)));
            case 2 -> through("named", inner, (item, place) -> item.named("item"));
            case 3 -> through("andFinally", inner, (item, place) -> item.andFinally(() -> {}));
            case 4 ->
                through("finallyThen " + millis, inner, (item, place) -> item.finallyThen(() -> place.pause(millis)));
            case 5 -> through("tapError", inner, (item, place) -> item.tapError(error -> {}));
            case 6 ->
                new ProgramPart(
                        "settled(" + inner + ")",
                        place -> inner.start(place.forgiving()).settled());
            case 7 ->
                new ProgramPart(
                        "then(" + inner + ")", place -> Promise.resolve().then(ready -> inner.start(place)));
            case 8 -> select(inner, new ProgramPart("sleep(" + millis + ")", place -> place.pause(millis)));
            case 9 -> select(inner, draw(depth - 1));
            case 10 -> race(inner, draw(depth - 1));
            case 11 -> gather(inner, draw(depth - 1));
            case 12 -> any(inner, draw(depth - 1));
            case 13 -> mapConcurrent(inner, draw(depth - 1));
            case 14 -> through("follow", inner, (item, place) -> Promise.create(resolver -> resolver.follow(item)));
            case 15 ->
                new ProgramPart(
                        "using(" + inner + ")",
                        place -> Promise.using(Promise.resolve(), none -> inner.start(place), none -> place.pause(1)));
            default -> gather(inner, RandomWaits.callback(millis, true, random.nextBoolean()));
        };
    }

    private ProgramPart source() {
        int millis = random.nextInt(5);
        return switch (random.nextInt(7)) {
            case 0 -> ready();
            case 1, 2 -> fromQueue(Read.values()[random.nextInt(Read.values().length)], millis, random.nextBoolean());
            case 3 -> alreadyInQueue(Read.values()[random.nextInt(Read.values().length)]);
            default -> handOver(millis, random.nextBoolean(), random.nextInt(4) == 0);
        };
    }

    private static ProgramPart ready() {
        return new ProgramPart(
                "ready",
                place -> Promise.<Item>create(
                        resolver -> resolver.handOver(place.ledger().newItem(), Item::givenBack)));
    }

    private static ProgramPart handOver(int millis, boolean hooked, boolean elsewhere) {
        return new ProgramPart("handOver(%d, hooked %b, elsewhere %b)".formatted(millis, hooked, elsewhere), place -> {
            Resolver<Item> resolver = Promise.resolver();
            if (hooked) {
                resolver.onCancel(() -> {});
            }
            produce(
                    place,
                    millis,
                    elsewhere,
                    () -> resolver.handOver(place.ledger().newItem(), Item::givenBack));
            return resolver.promise();
        });
    }

    /** Each read brings an item of its own, so none waits for ever. */
    private static ProgramPart fromQueue(Read read, int millis, boolean elsewhere) {
        return new ProgramPart("%s(%d, elsewhere %b)".formatted(read, millis, elsewhere), place -> {
            produce(place, millis, elsewhere, () -> offer(place));
            return read.from(place.world());
        });
    }

    private static ProgramPart alreadyInQueue(Read read) {
        return new ProgramPart(read.toString(), place -> {
            offer(place);
            return read.from(place.world());
        });
    }

    private static void offer(Place place) {
        place.world().queue.offer(place.ledger().newItem());
    }

    private static void produce(Place place, int millis, boolean elsewhere, Runnable give) {
        place.arriveAfter(millis, elsewhere ? () -> place.world().onAnotherThread(give) : give);
    }

    private static ProgramPart through(
            String name, ProgramPart inner, BiFunction<Promise<?>, Place, Promise<?>> operator) {
        return new ProgramPart(name + "(" + inner + ")", place -> operator.apply(inner.start(place), place));
    }

    static ProgramPart select(ProgramPart first, ProgramPart second) {
        return new ProgramPart(
                "select(" + first + ", " + second + ")",
                place -> Promise.select(first.start(place.racing()), second.start(place.racing())));
    }

    private static ProgramPart race(ProgramPart first, ProgramPart second) {
        return new ProgramPart(
                "race(" + first + ", " + second + ")",
                place -> Promise.race(first.start(place.racing()), second.start(place.racing())));
    }

    private static ProgramPart any(ProgramPart first, ProgramPart second) {
        return new ProgramPart(
                "any(" + first + ", " + second + ")",
                place -> Promise.any(first.start(place.racing()), second.start(place.racing())));
    }

    private static ProgramPart mapConcurrent(ProgramPart first, ProgramPart second) {
        return new ProgramPart(
                "mapConcurrent(" + first + ", " + second + ")",
                place -> Promise.mapConcurrent(List.of(first, second, first), 2, part -> part.start(place)));
    }

    private static ProgramPart gather(ProgramPart first, ProgramPart second) {
        return new ProgramPart(
                "gather(" + first + ", " + second + ")",
                place -> Promise.gather(List.<Promise<?>>of(first.start(place), second.start(place))));
    }
}
