package dev.thenable.promise;

import static java.time.Duration.ofHours;

import dev.thenable.promise.Ledger.Resource;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** The leaves of random programs: one method for each thing that a program can wait on. */
final class RandomWaits {
    private final Random random;

    RandomWaits(Random random) {
        this.random = random;
    }

    ProgramPart draw() {
        int millis = random.nextInt(6);
        return switch (random.nextInt(10)) {
            case 0 -> forever();
            case 1 -> new ProgramPart("sleep(" + millis + ")", place -> place.pause(millis));
            case 2 -> failingHandler(millis);
            case 3 -> settled(random.nextBoolean());
            case 4 -> sharedFuture(millis, random.nextInt(6), random.nextBoolean());
            case 5, 6 -> callback(millis, false, random.nextBoolean());
            default -> callback(millis, true, random.nextBoolean());
        };
    }

    static ProgramPart forever() {
        return new ProgramPart("forever", place -> Promise.sleep(ofHours(1)));
    }

    private static ProgramPart settled(boolean fails) {
        return new ProgramPart(
                fails ? "rejected" : "resolved", place -> fails ? Promise.reject(place.newError()) : Promise.resolve());
    }

    private static ProgramPart failingHandler(int millis) {
        return new ProgramPart(
                "throw(" + millis + ")",
                place -> place.pause(millis).thenAccept(slept -> {
                    throw place.newError();
                }));
    }

    /** A resolver with no hook stays pending when its consumer leaves, and can still fail (C2). */
    static ProgramPart callback(int millis, boolean fails, boolean hooked) {
        return new ProgramPart("callback(%d, fails %b, hooked %b)".formatted(millis, fails, hooked), place -> {
            Resolver<String> resolver = Promise.resolver();
            if (hooked) {
                resolver.onCancel(() -> {});
            }
            place.arriveAfter(millis, () -> {
                Exception error = fails ? place.newError() : null;
                if (!resolver.complete("value", error) && fails) {
                    place.ledger().excuse(error);
                }
            });
            return resolver.promise();
        });
    }

    /** Another caller waits on the same future, and must get its value whatever this one does (C2). */
    private static ProgramPart sharedFuture(int millis, int limit, boolean otherUsesFrom) {
        String text = "sharedFuture(%d, timeout %d, other uses from %b)".formatted(millis, limit, otherUsesFrom);
        return new ProgramPart(text, place -> {
            var future = new CompletableFuture<String>();
            if (otherUsesFrom) {
                Promise.from(future).onSettled((value, error) -> {});
            } else {
                var unused = future.thenAccept(value -> {});
            }
            place.arriveAfter(millis, () -> {
                if (!future.complete("value")) {
                    place.ledger().fault("a future was cancelled under its other caller");
                }
            });
            return Promise.from(future)
                    .timeout(place.world().time(limit))
                    .catchError(TimeoutException.class, late -> "late");
        });
    }

    /** For a body to await, since closing cancels those, and leaves a bare chain to its work. */
    static ProgramPart blocking(int millis, boolean fails) {
        return new ProgramPart(
                "blocking(%d, fails %b)".formatted(millis, fails),
                place -> Promise.blocking(() -> {
                    try (Resource unused = place.open("thread")) {
                        LockSupport.parkNanos(millis * 50_000L);
                        if (Thread.currentThread().isInterrupted()) {
                            place.ledger().fault("blocking work was interrupted");
                        }
                        if (fails) {
                            throw place.newError();
                        }
                    }
                }));
    }
}
