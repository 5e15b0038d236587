package dev.thenable.promise.internal.offload;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.compute.Problem;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.HeapRoom;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Solves a {@link Problem} on a fork/join pool (P1-P3). No worker ever joins: whoever finishes a node's last part
 * combines it, and climbs on. Both ways are loops, so a tree may have any depth (L4).
 */
public final class Computation<T extends @Nullable Object> extends Offloaded<T> {
    private static final int MAX_DEFAULT_LEAVES = 1024;

    /** No var handle, whose first use takes memory: the answers may have filled the heap, and climbing frees them. */
    @SuppressWarnings("rawtypes")
    private static final AtomicIntegerFieldUpdater<Computation.Node> UNFINISHED =
            AtomicIntegerFieldUpdater.newUpdater(Computation.Node.class, "unfinished");

    private final AtomicReference<@Nullable Throwable> firstError = new AtomicReference<>();

    /** Noted where the error is caught, as another worker may finish the root (D3). Published by climbing. */
    private @Nullable Context failedIn;

    private final WorkerTurns.Share share;

    private Computation(WorkerTurns turns) {
        super(true);
        share = turns.new Share();
    }

    public static <T extends @Nullable Object> Promise<T> start(Problem<T> problem, ForkJoinPool pool) {
        Problem<T> bound = BoundProblem.toCaller(problem);

        WorkerTurns turns = WorkerTurns.of(pool);
        Computation<T> promise = new Computation<>(turns);
        Computation<T>.Node root = promise.new Node(bound, null, 0);
        promise.submit(() -> turns.start(root, pool));
        return promise;
    }

    /** Depends on the size alone, so that a result is the same on every machine (P2). */
    public static int defaultThreshold(int from, int to) {
        long size = (long) to - from;
        return (int) Math.max(1, (size + MAX_DEFAULT_LEAVES - 1) / MAX_DEFAULT_LEAVES);
    }

    static <T extends @Nullable Object> List<? extends Problem<T>> partsOf(Problem<T> problem) throws Exception {
        List<? extends Problem<T>> parts = problem.split();
        if (parts == null) {
            throw new NullPointerException("split() returned null. Return List.of() for a leaf.");
        }
        for (Problem<T> part : parts) {
            if (part == null) {
                throw new NullPointerException("split() returned a null part. Leave it out of the list.");
            }
        }
        return parts;
    }

    @Override
    public boolean isStopped() {
        return firstError.get() != null || !isPending();
    }

    @Override
    String kind() {
        return "compute";
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        reportIfOverdue(stopped);
    }

    private void noteError(Throwable error, @Nullable Context thrownIn) {
        if (firstError.compareAndSet(null, error)) {
            failedIn = thrownIn;
        }
    }

    private Failure takeFailure(Throwable error) {
        HeapRoom.makeRoomFor(error);
        Failure failure = new Failure(error).orIn(failedIn);
        failedIn = null;
        return failure;
    }

    /** Every node reports to its parent once, even when stopped, so the root finishes after the running leaves. */
    @SuppressWarnings("serial") // never serialised
    private final class Node extends WorkerTurns.Part implements Runnable {
        private final Problem<T> problem;
        private final @Nullable Node parent;
        private final int index;

        /** Holds each part until it is forked, and then its answer. */
        private @Nullable Object @Nullable [] slots;

        @SuppressWarnings("UnusedVariable") // through UNFINISHED
        volatile int unfinished;

        Node(Problem<T> problem, @Nullable Node parent, int index) {
            this.problem = problem;
            this.parent = parent;
            this.index = index;
        }

        @Override
        WorkerTurns.Share share() {
            return share;
        }

        @Override
        void work() {
            runAsCaller(this);
        }

        @Override
        public void run() {
            Node node = this;
            Object answer = null;
            try {
                while (!isStopped()) {
                    List<? extends Problem<T>> parts = partsOf(node.problem);
                    if (parts.isEmpty()) {
                        answer = node.problem.solve();
                        break;
                    }
                    node = node.forkAllButFirst(parts.toArray());
                }
            } catch (Throwable error) {
                noteError(error, Context.ofThrower(error));
            }
            node.climb(answer);
        }

        /** Forks from the last, so that a worker left alone goes through the parts in order. */
        private Node forkAllButFirst(@Nullable Object[] parts) {
            slots = parts;
            unfinished = parts.length;
            for (int i = parts.length - 1; i > 0; i--) {
                child(parts, i).forkOrFail();
            }
            return child(parts, 0);
        }

        @SuppressWarnings("unchecked")
        private Node child(@Nullable Object[] parts, int i) {
            return new Node((Problem<T>) present(parts[i]), this, i);
        }

        private void climb(@Nullable Object answer) {
            Node node = this;
            for (Node above; (above = node.parent) != null; node = above) {
                present(above.slots)[node.index] = answer;
                if (UNFINISHED.getAndDecrement(above) > 1) {
                    return;
                }
                answer = above.combine();
            }
            // A node that finds the work stopped gives null, and so do all above it. Any other answer is whole.
            Throwable error = firstError.get();
            finishWork(error != null ? takeFailure(error) : Outcomes.ofValue(answer));
        }

        private @Nullable Object combine() {
            @Nullable Object[] answers = present(slots);
            slots = null;
            try {
                return isStopped() ? null : problem.combine(Outcomes.<T>listOf(answers));
            } catch (Throwable error) {
                noteError(error, Context.ofThrower(error));
                return null;
            }
        }

        @Override
        void fail(Throwable error) {
            noteError(error, null);
            climb(null);
        }
    }
}
