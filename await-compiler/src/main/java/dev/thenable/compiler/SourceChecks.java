package dev.thenable.compiler;

import com.sun.source.util.TreePath;

/** The checks that need only the {@code @Threadless} type itself. */
final class SourceChecks {
    private SourceChecks() {}

    static void run(Source source, TreePath type) {
        new WaitChecks(source).check(type);
        new HeldLocks(source).check(type);
        new PromiseChecks(source).check(type);
        new SwallowedCancellation(source).check(type);
        new LostUpdates(source).check(type);
        new SharedThreadLocals(source).check(type);
        new BlockingCalls(source).check(type);
        new BodiesWithThreads(source).check(type);
    }
}
