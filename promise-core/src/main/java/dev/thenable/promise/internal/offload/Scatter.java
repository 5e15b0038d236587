package dev.thenable.promise.internal.offload;

import dev.thenable.compute.Problem;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Outcomes;
import io.vavr.CheckedFunction1;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A problem's tree, whose leaves are solved elsewhere (P4). It is split and combined on the compute pool. */
@SuppressWarnings("serial") // Vavr's functions are Serializable, but these never leave the library
public final class Scatter<T extends @Nullable Object> implements Problem<T> {
    private final Problem<T> problem;
    private final List<Scatter<T>> parts = new ArrayList<>(0);

    /** Of a leaf. Written on the loop, before the combining starts. */
    private Object answer = Outcomes.NULL;

    private Scatter(Problem<T> problem) {
        this.problem = problem;
    }

    public static <T extends @Nullable Object> Promise<T> start(
            Problem<T> problem, int limit, CheckedFunction1<Problem<T>, Promise<T>> solveLeaf) {
        Scatter<T> root = new Scatter<>(problem);
        return Promise.compute(root::splitIntoLeaves)
                .then(leaves -> Promise.<Scatter<T>, T>mapConcurrent(leaves, limit, leaf -> leaf.send(solveLeaf)))
                .then(answers -> Promise.compute(root));
    }

    /** In order, on a stack of its own (L4). */
    private List<Scatter<T>> splitIntoLeaves() throws Exception {
        List<Scatter<T>> leaves = new ArrayList<>();
        ArrayDeque<Scatter<T>> unsplit = new ArrayDeque<>(List.of(this));
        for (Scatter<T> node; !Async.isCancelled() && (node = unsplit.poll()) != null; ) {
            for (Problem<T> part : Computation.partsOf(node.problem)) {
                node.parts.add(new Scatter<>(part));
            }
            if (node.parts.isEmpty()) {
                leaves.add(node);
            }
            for (int i = node.parts.size() - 1; i >= 0; i--) {
                unsplit.push(node.parts.get(i));
            }
        }
        return leaves;
    }

    private Promise<T> send(CheckedFunction1<Problem<T>, Promise<T>> solveLeaf) throws Throwable {
        Promise<T> solving = solveLeaf.apply(problem);
        if (solving == null) {
            throw new NullPointerException(
                    "scatter's solveLeaf returned null. Return the promise of the leaf's answer.");
        }
        return solving.tap(value -> answer = Outcomes.ofValue(value));
    }

    @Override
    public List<Scatter<T>> split() {
        return parts;
    }

    @Override
    public T solve() {
        return Outcomes.<T>value(answer);
    }

    @Override
    public T combine(List<T> answers) throws Exception {
        return problem.combine(answers);
    }
}
