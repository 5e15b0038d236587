package dev.thenable.loop.internal.timer;

import org.jspecify.annotations.Nullable;

/**
 * Timers by deadline, and then by the order added. Most share their delay with many others, and so arrive in order.
 * Those are linked into a run, and only the first of each run is in the heap. So setting and cancelling one takes
 * constant time, and logarithmic time at worst. On the loop only.
 */
final class TimerQueue {
    private static final int LANE_BITS = 6;

    private final TimerHeap heap = new TimerHeap();

    /** For each lane, the end of the run that the next timer is likely to fit behind. Made for the second timer. */
    private @Nullable Timer @Nullable [] lastInLane;

    /** Only a hint: the order is right whichever delays share a lane. */
    static byte laneOf(long delayNanos) {
        return (byte) ((delayNanos * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - LANE_BITS));
    }

    @Nullable
    Timer first() {
        return heap.first();
    }

    void add(Timer timer) {
        if (lastInLane == null) {
            if (heap.first() == null) {
                heap.add(timer);
                return;
            }
            lastInLane = new Timer[1 << LANE_BITS];
        }
        @Nullable Timer[] lanes = lastInLane;
        Timer last = lanes[timer.lane];
        if (last != null && last.deadline <= timer.deadline) {
            last.later = timer;
            timer.earlier = last;
        } else {
            heap.add(timer);
        }
        lanes[timer.lane] = timer;
    }

    /** Does nothing for a timer that is not queued. */
    void remove(Timer timer) {
        Timer earlier = timer.earlier;
        Timer later = timer.later;
        if (earlier != null) {
            earlier.later = later;
        } else if (later != null) {
            heap.replace(timer, later);
        } else if (timer.heapIndex != Timer.NOT_QUEUED) {
            heap.remove(timer);
        }
        if (later != null) {
            later.earlier = earlier;
        } else if (lastInLane != null && lastInLane[timer.lane] == timer) {
            lastInLane[timer.lane] = earlier;
        }
        timer.earlier = timer.later = null;
    }
}
