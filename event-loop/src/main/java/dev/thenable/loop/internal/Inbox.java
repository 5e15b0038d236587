package dev.thenable.loop.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The task queue: any thread adds, the loop takes. Tasks are numbered, so a single compare-and-set enqueues one,
 * keeps the size and detects a closed loop.
 */
final class Inbox {
    private static final VarHandle NODE = Fields.handle(MethodHandles.lookup(), End.class, "node", Node.class);
    private static final VarHandle TAKEN = Fields.handle(MethodHandles.lookup(), End.class, "taken", long.class);
    private static final VarHandle NEXT = Fields.handle(MethodHandles.lookup(), Node.class, "next", Node.class);

    private static final class Node {
        /** Null once taken, and in the node that seals the queue. */
        @Nullable
        Runnable task;

        long number;
        boolean seals;
        volatile @Nullable Node next;
    }

    /** Keeps what the senders write and what the loop writes on different cache lines. */
    @SuppressWarnings({"unused", "MultiVariableDeclaration"})
    private static class Padding {
        int p0;
        long p1, p2, p3, p4, p5, p6, p7;
    }

    private static class End extends Padding {
        volatile Node node = new Node();

        /** How many tasks have been taken. At the tail, only as many as a sender last saw. */
        volatile long taken;
    }

    @SuppressWarnings("unused")
    private static final class PaddedEnd extends End {
        long q1, q2, q3, q4, q5, q6, q7;
    }

    /** Has the node taken last. Written on the loop only. */
    private final End head = new PaddedEnd();

    private final End tail = new PaddedEnd();

    Inbox() {
        tail.node = head.node;
    }

    /** Looks at the loop's end only when the limit is near. */
    boolean holdsAtLeast(int limit) {
        if (tail.node.number - tail.taken < limit) {
            return false;
        }
        tail.taken = head.taken;
        return size() >= limit;
    }

    /** Adds a task, unless the queue is sealed. */
    boolean offer(Runnable task) {
        Node node = new Node();
        node.task = task;
        while (true) {
            Node last = tail.node;
            if (last.seals) {
                return false;
            }
            node.number = last.number + 1;
            if (NODE.compareAndSet(tail, last, node)) {
                NEXT.setRelease(last, node);
                return true;
            }
        }
    }

    /** Refuses all later tasks. The queued ones can still be taken. */
    void seal() {
        Node seal = new Node();
        seal.seals = true;
        Node last;
        do {
            last = tail.node;
            seal.number = last.number;
        } while (!NODE.compareAndSet(tail, last, seal));
    }

    long size() {
        long gone = head.taken;
        return tail.node.number - gone;
    }

    /** Takes the oldest task, which {@link #size} has shown to exist. */
    @SuppressWarnings("ThreadPriorityCheck") // the sender may have lost its core between its two steps
    Runnable take() {
        Node last = head.node;
        Node next;
        while ((next = last.next) == null) {
            Thread.yield();
        }
        Runnable task = Fields.present(next.task);
        next.task = null;
        // A dead node in the old generation would keep all its successors alive.
        NEXT.setRelease(last, null);
        NODE.setRelease(head, next);
        TAKEN.setRelease(head, next.number);
        return task;
    }
}
