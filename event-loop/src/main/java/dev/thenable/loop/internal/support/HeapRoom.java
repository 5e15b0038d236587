package dev.thenable.loop.internal.support;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Finds the little memory that it takes to deliver an {@link OutOfMemoryError} while the heap is still full (E1). */
public final class HeapRoom {
    /** A whole region of G1 in a heap of up to 2 GiB. That collector can do nothing with less. */
    private static final int RESERVE_BYTES = 600_000;

    private static final int ENOUGH_BYTES = 64_000;
    private static final long PAUSE_NANOS = 20_000_000;
    private static final int MAX_PAUSES = 250;

    @SuppressWarnings("UnusedVariable") // only its size matters
    private static volatile byte @Nullable [] reserve;

    @SuppressWarnings("UnusedVariable") // keeps the JIT from leaving the allocation out
    private static volatile byte @Nullable [] probe;

    static {
        // Linking a name takes memory too, so each is used once while there is some.
        makeRoomFor(new Error());
        LockSupport.parkNanos(0);
    }

    private HeapRoom() {}

    /** Sets memory aside, if none is and there is plenty. */
    public static void keepReserve() {
        if (reserve == null) {
            Runtime heap = Runtime.getRuntime();
            if (heap.maxMemory() - heap.totalMemory() + heap.freeMemory() > 16L * RESERVE_BYTES) {
                reserve = new byte[RESERVE_BYTES];
            }
        }
    }

    /** If the heap is what failed, gives up the reserve, and where that is too little waits a while for room. */
    public static void makeRoomFor(Throwable error) {
        if (error instanceof OutOfMemoryError) {
            reserve = null;
            for (int pauses = 0; pauses < MAX_PAUSES && !hasRoom(); pauses++) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }

    private static boolean hasRoom() {
        try {
            probe = new byte[ENOUGH_BYTES];
            probe = null;
            return true;
        } catch (OutOfMemoryError full) {
            return false;
        }
    }
}
