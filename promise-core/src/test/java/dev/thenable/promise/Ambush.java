package dev.thenable.promise;

import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Stops part of a random program just as a value or an error arrives in it, which a timer would seldom hit. */
final class Ambush {
    enum Timing {
        JUST_BEFORE,
        JUST_AFTER,
        MICROTASKS_LATER,
        FROM_ANOTHER_THREAD
    }

    /** Strikes at the given arrival, counted from 1, or else when the time is up. */
    record Plan(int arrival, Timing timing, int microtasks, int millis) {
        static Plan draw(Random random, int maxMillis) {
            Timing[] timings = Timing.values();
            return new Plan(
                    random.nextInt(4),
                    timings[random.nextInt(timings.length)],
                    1 + random.nextInt(5),
                    random.nextInt(maxMillis));
        }

        @Override
        public String toString() {
            String when = timing == Timing.MICROTASKS_LATER ? microtasks + " " + timing : timing.toString();
            return (arrival == 0 ? "" : when + " arrival " + arrival + " or ") + "at " + millis;
        }
    }

    private final ProgramWorld world;
    private final Plan plan;
    private final Ambush outer;
    private final AtomicInteger arrivals = new AtomicInteger();
    private volatile Runnable stop = () -> {};

    /** {@code outer} sees the same arrivals, and is null for the whole program's. */
    Ambush(ProgramWorld world, Plan plan, Ambush outer) {
        this.world = world;
        this.plan = plan;
        this.outer = outer;
    }

    /** On the loop. The action may run twice. */
    void arm(Runnable stop) {
        this.stop = stop;
        world.after(plan.millis, stop);
    }

    /** Runs code that settles a promise, and strikes if this is the arrival that was planned. */
    void arrive(Runnable settle) {
        Runnable arrival = outer == null ? settle : () -> outer.arrive(settle);
        if (arrivals.incrementAndGet() != plan.arrival) {
            arrival.run();
            return;
        }
        switch (plan.timing) {
            case JUST_BEFORE -> {
                stop.run();
                arrival.run();
            }
            case JUST_AFTER -> {
                arrival.run();
                stop.run();
            }
            case MICROTASKS_LATER -> {
                arrival.run();
                stopAfter(plan.microtasks);
            }
            case FROM_ANOTHER_THREAD -> {
                world.onAnotherThread(stop);
                arrival.run();
            }
        }
    }

    private void stopAfter(int microtasks) {
        if (microtasks == 0 || !world.loop.inLoop()) {
            stop.run();
        } else {
            Promise.resolve().onSettled((value, error) -> stopAfter(microtasks - 1));
        }
    }
}
