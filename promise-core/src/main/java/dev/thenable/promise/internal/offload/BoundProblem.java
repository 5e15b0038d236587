package dev.thenable.promise.internal.offload;

import dev.thenable.compute.Problem;
import dev.thenable.loop.internal.context.Context;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A problem, and all its parts, made to run in the context of the call that handed it over (T5). */
record BoundProblem<B extends @Nullable Object>(Context context, Problem<B> problem) implements Problem<B> {
    static <B extends @Nullable Object> Problem<B> toCaller(Problem<B> problem) {
        Context context = Context.capture();
        return context == null ? problem : new BoundProblem<>(context, problem);
    }

    @Override
    public List<BoundProblem<B>> split() throws Exception {
        List<? extends Problem<B>> parts = context.call(() -> Computation.partsOf(problem));
        return parts.stream().map(part -> new BoundProblem<B>(context, part)).toList();
    }

    @Override
    public B solve() throws Exception {
        return context.<B, Exception>call(problem::solve);
    }

    @Override
    public B combine(List<B> parts) throws Exception {
        return context.<B, Exception>call(() -> problem.combine(parts));
    }
}
