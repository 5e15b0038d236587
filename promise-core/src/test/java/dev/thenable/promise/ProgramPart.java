package dev.thenable.promise;

import dev.thenable.promise.Ledger.Resource;

/** A piece of a random program that has not started, with the text that a failure shows for it. */
record ProgramPart(String text, Code code) {
    interface Code {
        Promise<?> start(Place place) throws Exception;
    }

    /**
     * Where a part runs.
     *
     * @param around the nearest resource that has to outlive it, or null
     * @param mayLose whether its error may count as handled unseen: as that of a race's loser (C7), or inside a {@code Try}
     */
    record Place(ProgramWorld world, Ambush ambush, Resource around, boolean mayLose) {
        Place inside(Resource resource) {
            return new Place(world, ambush, resource, mayLose);
        }

        /** For work that can be given up on without waiting for its end, as by a timeout (C6). */
        Place detached() {
            return inside(null);
        }

        Place forgiving() {
            return new Place(world, ambush, around, true);
        }

        Place racing() {
            return detached().forgiving();
        }

        Place under(Ambush inner) {
            return new Place(world, inner, null, mayLose);
        }

        Ledger ledger() {
            return world.ledger;
        }

        Promise<Void> pause(int millis) {
            return world.pause(millis);
        }

        Resource open(String kind) {
            return ledger().open(kind, around);
        }

        Exception newError() {
            Exception error = ledger().newError();
            if (mayLose) {
                ledger().excuse(error);
            }
            return error;
        }

        /** Has a value or an error arrive, as from a callback. */
        void arriveAfter(int millis, Runnable settle) {
            world.after(millis, () -> ambush.arrive(settle));
        }

        Promise<?> release(Resource resource, int millis, boolean fails) {
            resource.beginRelease();
            return pause(millis).thenAccept(slept -> {
                resource.finishRelease();
                if (fails) {
                    throw newError();
                }
            });
        }
    }

    Promise<?> start(Place place) throws Exception {
        Promise<?> promise = code.start(place);
        place.ledger().started(promise);
        return promise;
    }

    @Override
    public String toString() {
        return text;
    }
}
