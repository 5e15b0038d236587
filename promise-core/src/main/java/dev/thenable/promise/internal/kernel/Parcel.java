package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value in transit, which is either received or given back, exactly once (C5). Any thread. */
public final class Parcel extends Claimed {
    private static final VarHandle CLAIMS = Fields.handle(MethodHandles.lookup(), Parcel.class, "claims", int.class);
    private static final int DROPPED = -1;

    final @Nullable Object value;

    /** Null unless the value was handed over in this very parcel. */
    private final @Nullable Runnable giveBack;

    /** The parcels that this one was made from. It has a claim on each. */
    private final List<Parcel> parts;

    /** The loop whose other work runs before the value is delivered, if any. Set before this is published. */
    @Nullable
    Loop waitsForTurnOf;

    /** How many consumers of its promise may still receive the value. */
    private volatile int claims;

    private Parcel(@Nullable Object value, @Nullable Runnable giveBack, List<Parcel> parts) {
        this.value = value;
        this.giveBack = giveBack;
        this.parts = parts;
    }

    /** The action runs on the thread that drops the value, and must not throw */
    public static Parcel of(@Nullable Object value, Runnable giveBack) {
        return new Parcel(value, giveBack, List.of());
    }

    /** The outcome for a value made from others, which takes over the caller's claims on those that are parcels. */
    public static Object madeFrom(List<Parcel> parts, Object outcome) {
        return parts.isEmpty() ? outcome : new Parcel(Outcomes.value(outcome), null, parts);
    }

    public static List<Parcel> among(@Nullable Object[] outcomes) {
        List<Parcel> parcels = new ArrayList<>(0);
        for (Object outcome : outcomes) {
            if (outcome instanceof Parcel parcel) {
                parcels.add(parcel);
            }
        }
        return parcels;
    }

    @Override
    Parcel passedOn() {
        return new Parcel(value, null, List.of(this));
    }

    public boolean isDropped() {
        return claims == DROPPED;
    }

    /** What its promise holds now. */
    Object outcome() {
        return isDropped() ? Failure.ofDroppedValue() : this;
    }

    /** Before it is published, which is the fence. */
    void startWithClaims(int count) {
        CLAIMS.set(this, count);
    }

    @Override
    void claim() {
        int seen;
        do {
            seen = claims;
        } while (seen != DROPPED && !CLAIMS.compareAndSet(this, seen, seen + 1));
    }

    void unclaim() {
        if (releaseDrops()) {
            giveAllBack();
        }
    }

    /** For a promise whose consumers had all left. One that has only just come keeps the value. */
    void dropIfUnclaimed() {
        if (CLAIMS.compareAndSet(this, 0, DROPPED)) {
            giveAllBack();
        }
    }

    /** For a parcel that no promise has taken. */
    public void drop() {
        claims = DROPPED;
        giveAllBack();
    }

    private boolean releaseDrops() {
        int seen;
        do {
            seen = claims;
        } while (seen != DROPPED && !CLAIMS.compareAndSet(this, seen, seen > 1 ? seen - 1 : DROPPED));
        return seen != DROPPED && seen <= 1;
    }

    /** The last part first, which keeps the order of items that go back to the front of a queue. */
    private void giveAllBack() {
        ArrayDeque<Parcel> unvisited = new ArrayDeque<>(1);
        for (Parcel dropped = this; dropped != null; dropped = unvisited.pollLast()) {
            if (dropped.giveBack != null) {
                dropped.giveBack.run();
            }
            for (Parcel part : dropped.parts) {
                if (part.releaseDrops()) {
                    unvisited.add(part);
                }
            }
        }
    }
}
