package dev.thenable.loop.internal.queue;

import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The task queue: any thread adds, the loop takes. A sender claims the next number with one compare-and-set, which
 * also keeps the size and detects a closed loop, and then fills that number's slot in a chain of arrays.
 */
public final class Inbox {
    private static final int SMALL_BATCH = 256;

    /** Less than it takes to wake a loop. */
    private static final long HEAD_START_NANOS = 16_000;

    /** A sender that adds this many tasks in one head start is busy, and gets the next one too. */
    private static final int BUSY_TASKS = 64;

    private static final VarHandle COUNT = Fields.handle(MethodHandles.lookup(), End.class, "count", long.class);
    private static final VarHandle SINCE = Fields.handle(MethodHandles.lookup(), End.class, "since", long.class);
    private static final VarHandle NEXT = Fields.handle(MethodHandles.lookup(), Chunk.class, "next", Chunk.class);
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);

    private static final class Chunk {
        final long first;
        final @Nullable Object[] slots;
        volatile @Nullable Chunk next;

        Chunk(long first, int size) {
            this.first = first;
            this.slots = new Object[size];
        }

        /** This chunk or a later one, made if need be. */
        Chunk holding(long number) {
            Chunk chunk = this;
            while (number >= chunk.first + slots.length) {
                if (chunk.next == null) {
                    NEXT.compareAndSet(chunk, null, new Chunk(chunk.first + slots.length, slots.length));
                }
                chunk = Fields.present(chunk.next);
            }
            return chunk;
        }
    }

    /** Keeps what the senders write and what the loop writes on different cache lines. */
    @SuppressWarnings({"unused", "MultiVariableDeclaration"})
    private static class Padding {
        int p0;
        long p1, p2, p3, p4, p5, p6;
    }

    private static class End extends Padding {
        /** The tasks that have passed this end. Sealing flips its bits, which makes it negative. */
        volatile long count;

        /** At the tail: the head's count when a sender last looked. */
        volatile long taken;

        /**
         * When the first task of a batch was sent, or 0. At the head that is the batch which the loop is taking, and at
         * the tail the one which is gathering. So senders read the clock once a batch, and not once a task.
         */
        volatile long since;

        /** No later than the chunk of the next number. */
        volatile Chunk chunk;

        End(Chunk chunk) {
            this.chunk = chunk;
        }
    }

    @SuppressWarnings({"unused", "MultiVariableDeclaration"})
    private static final class PaddedEnd extends End {
        long q1, q2, q3, q4, q5, q6, q7;

        PaddedEnd(Chunk chunk) {
            super(chunk);
        }
    }

    /** Written on the loop only. */
    private final End head;

    private final End tail;

    private volatile boolean refusesNewWork;

    /** On the loop only. */
    private boolean senderIsBusy;

    private Inbox(int chunkSize, boolean padded) {
        Chunk first = new Chunk(0, chunkSize);
        head = padded ? new PaddedEnd(first) : new End(first);
        tail = padded ? new PaddedEnd(first) : new End(first);
    }

    /** For a loop with a core to itself. */
    public static Inbox roomy() {
        return new Inbox(1024, true);
    }

    /** For one of very many loops. */
    public static Inbox compact() {
        return new Inbox(8, false);
    }

    /** Adds a task of the library's own, unless the queue is sealed. */
    public boolean offer(Runnable task) {
        return offer(task, false);
    }

    public boolean offer(Runnable task, boolean isNewWork) {
        while (true) {
            Chunk known = tail.chunk;
            long number = tail.count;
            if (number < 0 || (isNewWork && refusesNewWork)) {
                return false;
            }
            Chunk chunk = known.holding(number); // first, so that running out of memory leaves no empty slot
            if (COUNT.compareAndSet(tail, number, number + 1)) {
                try {
                    if (tail.since == 0) {
                        SINCE.setRelease(tail, Clock.REAL.now()); // before the task can be taken: see noteEmpty
                    }
                } catch (VirtualMachineError noStackOrHeap) {
                    // The slot is claimed, and must be filled.
                }
                SLOT.setRelease(chunk.slots, (int) (number - chunk.first), task);
                if (chunk != known) {
                    tail.chunk = chunk;
                }
                return true;
            }
        }
    }

    /** The empty task fails the compare-and-set of a sender that has just missed the flag. */
    public void refuseNewWork() {
        refusesNewWork = true;
        offer(() -> {});
    }

    /** Refuses all later tasks. The queued ones can still be taken. Called once. */
    public void seal() {
        var unused = (long) COUNT.getAndBitwiseXor(tail, ~0L);
    }

    public long size() {
        long taken = head.count;
        long added = tail.count;
        return (added < 0 ? ~added : added) - taken;
    }

    /** The tasks that the loop has taken so far. */
    public long taken() {
        return head.count;
    }

    /** On the loop. Returns how many tasks are queued, which it goes on to take. */
    public long beginBatch() {
        long since = tail.since;
        if (since != 0) {
            tail.since = 0; // before the count is read, so that a task is either in this batch or starts the next
        }
        long size = size();
        if (size > 0) {
            SINCE.setRelease(head, since);
        }
        return size;
    }

    /** On the loop, as it takes the batch's last task. */
    public void endBatch() {
        SINCE.setRelease(head, 0L);
    }

    /** On the loop. A sender that only just made the last batch has left its time, which no later task must inherit. */
    public void noteEmpty() {
        if (tail.since != 0) {
            tail.since = 0;
            if (size() > 0) {
                tail.since = Clock.REAL.now();
            }
        }
    }

    /** How long ago the oldest batch that still has a task queued began to gather. */
    public long lagNanos() {
        long now = Clock.REAL.now();
        if (size() == 0) {
            return 0;
        }
        long taking = head.since;
        long since = taking != 0 ? taking : tail.since;
        return since == 0 ? 0 : Math.max(0, now - since);
    }

    /** Looks at the loop's end only when the limit is near. */
    public boolean holdsAtLeast(int limit) {
        if (tail.count - tail.taken < limit) {
            return false;
        }
        tail.taken = head.count;
        return size() >= limit;
    }

    /**
     * On the loop, between turns. Returns the size, after giving a busy sender a head start: on its heels the loop would
     * take the queue's cache lines from it at every task. The loop adds nothing meanwhile, so growth shows a sender.
     */
    public long sizeAfterHeadStart() {
        long before = size();
        if (before >= SMALL_BATCH || !(senderIsBusy || size() > before)) {
            return before;
        }
        long end = Clock.REAL.after(HEAD_START_NANOS);
        while (Clock.REAL.until(end) > 0) {
            Thread.onSpinWait();
        }
        long after = size();
        senderIsBusy = after - before >= BUSY_TASKS;
        return after;
    }

    /** Takes the oldest task, which {@link #size} has shown to exist. */
    @SuppressWarnings("ThreadPriorityCheck") // the sender may have lost its core between its two steps
    public Runnable take() {
        long number = head.count;
        Chunk chunk = head.chunk.holding(number);
        if (chunk != head.chunk) {
            head.chunk = chunk;
        }
        int index = (int) (number - chunk.first);
        Object task;
        while ((task = SLOT.getAcquire(chunk.slots, index)) == null) {
            Thread.yield();
        }
        chunk.slots[index] = null;
        COUNT.setRelease(head, number + 1);
        return (Runnable) task;
    }
}
