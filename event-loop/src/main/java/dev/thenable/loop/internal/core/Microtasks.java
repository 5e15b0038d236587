package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.body.BodyThread;
import dev.thenable.loop.internal.body.Resumptions;
import dev.thenable.loop.internal.support.Threads;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The microtask queue and its drain. Touched on the loop only. */
final class Microtasks implements Resumptions {
    private static final int JOBS_PER_DRAIN = 100_000;
    private static final int RETAINED_CAPACITY = 16_384;

    private final ArrayDeque<Job> afterDrain = new ArrayDeque<>(0);
    private final int initialCapacity;
    private @Nullable Job[] ring;
    private int head;
    private int tail;

    /** Counts tasks, jobs and drains, and may wrap. The watchdog reads it without a fence, as it only samples. */
    private int progress;

    /** Does not count jobs, so it stands still for as long as timers and tasks get no turn. */
    private int breaks;

    private int endOfBudget;

    /** The capacity is a power of two. */
    Microtasks(int initialCapacity) {
        this.initialCapacity = initialCapacity;
        this.ring = new Job[initialCapacity];
    }

    void add(Job job) {
        if (((tail + 1) & (ring.length - 1)) == head) {
            grow(); // first, so that running out of memory or stack loses no job that is queued
        }
        append(job);
    }

    /** Takes the first job and adds another, for which that makes room. */
    private @Nullable Job exchange(Job last) {
        Job first = poll();
        append(last);
        return first;
    }

    private void append(Job job) {
        @Nullable Job[] jobs = ring;
        jobs[tail] = job;
        tail = (tail + 1) & (jobs.length - 1);
        if (tail == 0 && jobs.length <= RETAINED_CAPACITY) {
            ring = jobs.clone(); // keeps it young: under G1 each store into an old array costs a fence
        }
    }

    void addAfterDrain(Job job) {
        afterDrain.add(job);
    }

    boolean isEmpty() {
        return head == tail;
    }

    boolean isDrained() {
        return isEmpty() && afterDrain.isEmpty();
    }

    @Override
    public @Nullable BodyThread takeNextIfResumption() {
        Job job = ring[head];
        BodyThread next = job == null || endOfBudget - progress <= 1 ? null : job.resumes();
        if (next != null) {
            progress++;
            poll();
        }
        return next;
    }

    /** Whether a job queued now would be the very next thing to run. If so it is counted, and the caller may skip it. */
    boolean skipJob() {
        return isEmpty() && spend();
    }

    private @Nullable Job poll() {
        @Nullable Job[] jobs = ring;
        Job job = jobs[head];
        if (job != null) {
            jobs[head] = null;
            head = (head + 1) & (jobs.length - 1);
        }
        return job;
    }

    /** Takes the next job of either kind. */
    @Nullable
    Job next() {
        Job job = poll();
        return job != null ? job : afterDrain.poll();
    }

    int progress() {
        return progress;
    }

    int breaks() {
        return breaks;
    }

    void countProgress() {
        progress++;
        breaks++;
    }

    /** Counts one job against the running drain, and says whether another may follow it. */
    private boolean spend() {
        return endOfBudget - ++progress > 0;
    }

    /** Runs jobs until none is left, which it reports as true, or until the rest of the loop is owed a turn (O3). */
    boolean drain(Loop loop) {
        countProgress();
        endOfBudget = progress + JOBS_PER_DRAIN;
        Job job = next();
        while (job != null) {
            Job successor = runGuarded(job, loop);
            if (!spend()) {
                return suspendDrain(successor);
            }
            job = successor == null ? next() : isEmpty() ? successor : exchange(successor);
        }
        if (ring.length > RETAINED_CAPACITY) {
            ring = new Job[initialCapacity];
            head = tail = 0;
        }
        return true;
    }

    private static @Nullable Job runGuarded(Job job, Loop loop) {
        try {
            return job.run(loop);
        } catch (Throwable error) {
            loop.report(error);
            return null;
        } finally {
            Threads.clearInterrupt();
        }
    }

    private boolean suspendDrain(@Nullable Job successor) {
        if (successor != null) {
            add(successor);
        }
        // A runaway chain never drains, and must not hold these up for ever.
        for (Job job; (job = afterDrain.poll()) != null; ) {
            add(job);
        }
        return isEmpty();
    }

    private void grow() {
        int size = ring.length;
        @Nullable Job[] larger = new Job[size * 2];
        System.arraycopy(ring, head, larger, 0, size - head);
        System.arraycopy(ring, 0, larger, size - head, head);
        ring = larger;
        head = 0;
        tail = size - 1;
    }
}
