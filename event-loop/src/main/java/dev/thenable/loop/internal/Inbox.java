package dev.thenable.loop.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The task queue: any thread adds, the loop takes. Tasks are numbered, so a single compare-and-set enqueues one,
 * keeps the size and detects a closed loop.
 */
final class Inbox {
    private static final VarHandle TAIL = Fields.handle(MethodHandles.lookup(), Inbox.class, "tail", Node.class);
    private static final VarHandle TAKEN = Fields.handle(MethodHandles.lookup(), Inbox.class, "taken", long.class);
    private static final VarHandle NEXT = Fields.handle(MethodHandles.lookup(), Node.class, "next", Node.class);

    private static final class Node {
        /** Null once taken, and in the node that seals the queue. */
        @Nullable
        Runnable task;

        long number;
        boolean seals;
        volatile @Nullable Node next;
    }

    /** The node taken last. On the loop only. */
    private Node head = new Node();

    private volatile Node tail = head;
    private volatile long taken;

    /** Adds a task, unless the queue is sealed. */
    boolean offer(Runnable task) {
        Node node = new Node();
        node.task = task;
        while (true) {
            Node last = tail;
            if (last.seals) {
                return false;
            }
            node.number = last.number + 1;
            if (TAIL.compareAndSet(this, last, node)) {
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
            last = tail;
            seal.number = last.number;
        } while (!TAIL.compareAndSet(this, last, seal));
    }

    long size() {
        long gone = taken;
        return tail.number - gone;
    }

    /** Takes the oldest task, which {@link #size} has shown to exist. */
    @SuppressWarnings("ThreadPriorityCheck") // the sender may have lost its core between its two steps
    Runnable take() {
        Node next;
        while ((next = head.next) == null) {
            Thread.yield();
        }
        Runnable task = Fields.present(next.task);
        next.task = null;
        // A dead node in the old generation would keep all its successors alive.
        NEXT.setRelease(head, null);
        head = next;
        TAKEN.setRelease(this, next.number);
        return task;
    }
}
