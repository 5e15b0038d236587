package dev.thenable.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** What the process holds. Pool threads are counted apart, because they come and go with the load. */
record Footprint(long heapKiB, long threads, long poolThreads, long descriptors) {
    /** For classes loaded late and queues that have grown. A million trials that leak an object each take far more. */
    private static final long HEAP_SLACK_KIB = 2048;

    /** For what the JDK starts or opens on first use. */
    private static final long SLACK = 2;

    /** Room for a blocking call by every trial in flight, twice over, and for the pools that go by cores. */
    private static final long MAX_POOL_THREADS = 100 + 3L * Runtime.getRuntime().availableProcessors();

    private static final String POOLED =
            "(thenable-(blocking|compute|file|io|future)|ForkJoinPool)-.*|thenable-host-stand-in|process reaper.*";

    private static Footprint now() {
        // Before the collection, which would close a leaked file.
        long descriptors =
                ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getOpenFileDescriptorCount();
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        long pooled = threads.stream()
                .filter(thread -> thread.getName().matches(POOLED))
                .count();
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        return new Footprint(heap >> 10, threads.size() - pooled, pooled, descriptors);
    }

    /** The least of a few looks, since one that caught a thread allocating would leave room for a leak. */
    static Footprint baseline() {
        return Collections.min(List.of(now(), now(), now()), Comparator.comparingLong(Footprint::heapKiB));
    }

    /** Waits, because a thread takes a moment to exit, and a closed channel keeps its descriptor for a turn. */
    static Footprint awaitFlat(Footprint first) {
        AtomicReference<Footprint> latest = new AtomicReference<>();
        Ledger.eventually(() -> {
            latest.set(now());
            assertThat(latest.get().isNoLargerThan(first))
                    .as("%s has grown to %s", first, latest)
                    .isTrue();
        });
        return latest.get();
    }

    private boolean isNoLargerThan(Footprint first) {
        return heapKiB <= first.heapKiB + HEAP_SLACK_KIB
                && threads <= first.threads + SLACK
                && poolThreads <= MAX_POOL_THREADS
                && descriptors <= first.descriptors + SLACK;
    }
}
