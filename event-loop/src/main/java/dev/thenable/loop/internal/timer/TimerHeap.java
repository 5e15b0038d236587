package dev.thenable.loop.internal.timer;

import dev.thenable.loop.internal.support.Fields;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A binary heap whose entries know their place, so that removing one is logarithmic. On the loop only. */
final class TimerHeap {
    private static final int MIN_CAPACITY = 4;

    private @Nullable Timer[] heap = new Timer[MIN_CAPACITY];
    private int size;

    @Nullable
    Timer first() {
        return heap[0];
    }

    void add(Timer timer) {
        if (size == heap.length) {
            heap = Arrays.copyOf(heap, size * 2);
        }
        siftUp(size++, timer);
    }

    /** Gives a timer's place to one that is due no sooner. */
    void replace(Timer timer, Timer successor) {
        place(descend(timer.heapIndex, successor), successor);
        timer.heapIndex = Timer.NOT_QUEUED;
    }

    void remove(Timer timer) {
        int hole = timer.heapIndex;
        timer.heapIndex = Timer.NOT_QUEUED;
        Timer last = at(--size);
        heap[size] = null;
        if (hole < size) {
            siftUp(descend(hole, last), last);
        }
        if (heap.length > MIN_CAPACITY && size < heap.length / 4) {
            heap = Arrays.copyOf(heap, heap.length / 2);
        }
    }

    /** Moves the hole down past every timer that precedes the one meant to fill it. */
    private int descend(int hole, Timer timer) {
        for (int child; (child = 2 * hole + 1) < size; hole = child) {
            if (child + 1 < size && precedes(at(child + 1), at(child))) {
                child++;
            }
            if (!precedes(at(child), timer)) {
                break;
            }
            place(hole, at(child));
        }
        return hole;
    }

    private void siftUp(int hole, Timer timer) {
        while (hole > 0 && precedes(timer, at((hole - 1) / 2))) {
            int parent = (hole - 1) / 2;
            place(hole, at(parent));
            hole = parent;
        }
        place(hole, timer);
    }

    private Timer at(int index) {
        return Fields.present(heap[index]);
    }

    private void place(int index, Timer timer) {
        heap[index] = timer;
        timer.heapIndex = index;
    }

    private static boolean precedes(Timer a, Timer b) {
        return a.deadline != b.deadline ? a.deadline < b.deadline : a.sequence < b.sequence;
    }
}
