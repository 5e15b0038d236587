package dev.thenable.promise.internal.offload;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Has the computations of one pool take turns on its workers (P5). A pool by itself starts nothing new while a worker has
 * forked tasks left.
 *
 * <p>A computation that is alone just forks. Once others wait and its turn is over, its workers set their forked parts
 * aside, and fork a {@link Token} in place of each. A token runs a part of whichever computation has the turn.
 */
@SuppressWarnings("serial") // tasks are never serialised
final class WorkerTurns {
    private static final long SHORTEST_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final Map<ForkJoinPool, WorkerTurns> OF_POOLS = Collections.synchronizedMap(new WeakHashMap<>());

    // Guarded by this.
    private final Deque<Part> newcomers = new ArrayDeque<>();
    private final Deque<Share> line = new ArrayDeque<>();
    private @Nullable Share lastServed;
    private boolean passedOver;

    /** Newcomers go first, unless they have just kept the line waiting for a whole turn. */
    private boolean newcomersHadTurn;

    private long turnEnd = System.nanoTime();

    private volatile boolean anyWaits;

    private WorkerTurns() {}

    static WorkerTurns of(ForkJoinPool pool) {
        return OF_POOLS.computeIfAbsent(pool, key -> new WorkerTurns());
    }

    /** One computation's place in the line, which it has while any of its parts are set aside. */
    final class Share {
        private final Deque<Part> setAside = new ArrayDeque<>(0);
        private volatile long runsUntil;

        WorkerTurns turns() {
            return WorkerTurns.this;
        }

        boolean mustGiveWay() {
            return anyWaits && System.nanoTime() - runsUntil >= 0;
        }
    }

    /** A task that nobody joins, and that is therefore never marked as done. */
    abstract static class Task extends ForkJoinTask<@Nullable Void> {
        abstract void fail(Throwable error);

        final void forkOrFail() {
            try {
                fork();
            } catch (Throwable queueFull) {
                fail(queueFull);
            }
        }

        /** The pool calls this for the tasks that it drops at {@code shutdownNow}. */
        @Override
        public final boolean cancel(boolean mayInterruptIfRunning) {
            fail(Offloaded.droppedByExecutor());
            return true;
        }

        @Override
        public final @Nullable Void getRawResult() {
            return null;
        }

        @Override
        protected final void setRawResult(@Nullable Void value) {}
    }

    /** A part of a computation. It is either worked on or failed, once. */
    abstract static class Part extends Task {
        abstract Share share();

        abstract void work();

        @Override
        protected final boolean exec() {
            if (share().mustGiveWay()) {
                giveWay();
            } else {
                work();
            }
            return false;
        }

        private void giveWay() {
            Deque<Part> parts = new ArrayDeque<>();
            parts.push(this);
            while (peekNextLocalTask() instanceof Part next && next.tryUnfork()) {
                parts.push(next);
            }
            WorkerTurns turns = share().turns();
            turns.setAside(parts);
            parts.forEach(part -> turns.new Token().forkOrFail());
        }
    }

    /** There is one for each part that waits. */
    private final class Token extends Task {
        @Override
        protected boolean exec() {
            Part part = take();
            if (part != null) {
                part.work();
            }
            return false;
        }

        @Override
        void fail(Throwable error) {
            Part part = take();
            if (part != null) {
                part.fail(error);
            }
        }
    }

    /** Any thread. */
    void start(Part root, ForkJoinPool pool) {
        Token token = new Token();
        add(root);
        try {
            pool.execute(token);
        } catch (Throwable refused) {
            (remove(root) ? root : token).fail(refused);
        }
    }

    /** Likewise, for work that has no parts. */
    void startWhole(Runnable work, Consumer<Throwable> fail, ForkJoinPool pool) {
        Share share = new Share();
        Part whole = new Part() {
            @Override
            Share share() {
                return share;
            }

            @Override
            void work() {
                work.run();
            }

            @Override
            void fail(Throwable error) {
                fail.accept(error);
            }
        };
        start(whole, pool);
    }

    private synchronized void add(Part root) {
        beginWaiting();
        newcomers.add(root);
    }

    private synchronized boolean remove(Part root) {
        return newcomers.removeLastOccurrence(root);
    }

    /** The last of them is taken first, so a computation goes on where it stopped. */
    private synchronized void setAside(Deque<Part> parts) {
        beginWaiting();
        for (Part part : parts) {
            Share share = part.share();
            if (share.setAside.isEmpty()) {
                line.add(share);
            }
            share.setAside.push(part);
        }
    }

    private void beginWaiting() {
        if (!anyWaits) {
            anyWaits = true;
            long now = System.nanoTime();
            turnEnd = now - turnEnd > 0 ? now : turnEnd;
        }
    }

    private synchronized @Nullable Part take() {
        long now = System.nanoTime();
        if (now - turnEnd >= 0) {
            passTurn(now);
        }
        Share first = line.peek();
        Part part = first == null || !newcomersHadTurn ? newcomers.poll() : null;
        passedOver |= part != null && first != null;
        if (part == null && first != null) {
            lastServed = first;
            part = first.setAside.pop();
            if (first.setAside.isEmpty()) {
                line.remove();
            }
        }
        if (part != null) {
            part.share().runsUntil = turnEnd;
        }
        anyWaits = !newcomers.isEmpty() || !line.isEmpty();
        return part;
    }

    /** A leaf cannot be cut short, so the next turn is as much longer as this one ran over. */
    @SuppressWarnings("ReferenceEquality")
    private void passTurn(long now) {
        if (lastServed != null && line.peek() == lastServed) {
            line.add(line.remove());
        }
        newcomersHadTurn = lastServed == null && passedOver;
        lastServed = null;
        passedOver = false;
        turnEnd = now + Math.min(Math.max(now - turnEnd, SHORTEST_TURN_NANOS), LONGEST_TURN_NANOS);
    }
}
