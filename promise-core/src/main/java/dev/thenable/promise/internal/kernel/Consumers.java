package dev.thenable.promise.internal.kernel;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The reactions of a pending promise that has had several, in the order attached. Removal leaves a gap, and gaps are
 * closed once they are the majority, so it takes constant time, amortised. Guarded by its own monitor.
 */
final class Consumers {
    private static final int MIN_CAPACITY = 4;

    private @Nullable Reaction[] slots = new Reaction[MIN_CAPACITY];
    private int end;
    private int size;
    private int wanting;

    /** The promise follows another, so its resolver has had its one call. */
    boolean lockedIn;

    /** Each keeps the promise wanted, attached or not. */
    int shields;

    /** A consumer has left, so a value in transit that finds none will not be asked for. */
    boolean deserted;

    /** Takes an error that finds no consumer, in place of the usual report. */
    @Nullable
    Consumer<Failure> laterErrors;

    /** Leaves the first one's {@code slot} alone: until this object is published, it may move on to another source. */
    Consumers(@Nullable Reaction first) {
        if (first != null) {
            append(first);
        }
    }

    void add(Reaction reaction) {
        if (end == slots.length) {
            slots = Arrays.copyOf(slots, end * 2);
        }
        reaction.slot = end;
        append(reaction);
    }

    boolean remove(Reaction reaction) {
        int slot = slots[0] == reaction ? 0 : reaction.slot;
        if (slot >= end || slots[slot] != reaction) {
            return false;
        }
        slots[slot] = null;
        size--;
        wanting -= reaction.wantsSource() ? 1 : 0;
        if (size < end / 2) {
            closeGaps();
        }
        return true;
    }

    int wanting() {
        return wanting + shields;
    }

    boolean isEmpty() {
        return size == 0;
    }

    List<Reaction> toList() {
        List<Reaction> reactions = new ArrayList<>(size);
        for (int i = 0; i < end; i++) {
            Reaction reaction = slots[i];
            if (reaction != null) {
                reactions.add(reaction);
            }
        }
        return reactions;
    }

    private void append(Reaction reaction) {
        slots[end++] = reaction;
        size++;
        wanting += reaction.wantsSource() ? 1 : 0;
    }

    private void closeGaps() {
        List<Reaction> reactions = toList();
        slots = new Reaction[Math.max(MIN_CAPACITY, size * 2)];
        end = size = wanting = 0;
        reactions.forEach(this::add);
    }
}
