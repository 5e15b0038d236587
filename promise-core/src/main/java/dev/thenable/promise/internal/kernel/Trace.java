package dev.thenable.promise.internal.kernel;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/** With {@code -Dthenable.trace=true}: remembers where each promise was made, and shows that on its error. */
final class Trace {
    /** A constant, so that the checks vanish when it is off. */
    static final boolean ON = Boolean.getBoolean("thenable.trace");

    private static final int MAX_PLACES = 64;

    /** Not compiled ahead, which every program would pay for at its start. */
    private static final String LIBRARY =
            "(java|jdk|io\\.vavr|dev\\.thenable\\.(loop|promise|parallel|stream|fs|io|net|process))\\..*";

    /** For each promise, the places of its chain so far, ending with its own. Guarded by itself. */
    private static final Map<Cell<?>, List<StackTraceElement>> chains = new WeakHashMap<>();

    private Trace() {}

    static void made(Cell<?> promise) {
        List<StackTraceElement> place = StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> !frame.getClassName().matches(LIBRARY))
                        .limit(1)
                        .map(StackWalker.StackFrame::toStackTraceElement)
                        .toList());
        synchronized (chains) {
            chains.put(promise, place);
        }
    }

    static void attached(Cell<?> promise, Cell<?> source) {
        synchronized (chains) {
            chains.put(promise, join(chains.getOrDefault(source, List.of()), chains.getOrDefault(promise, List.of())));
        }
    }

    /** An error has one attachment, which grows as the error passes down the chain. */
    static void failed(Cell<?> promise, Throwable error) {
        if (error instanceof CancellationException) {
            return;
        }
        synchronized (chains) {
            Throwable places = Arrays.stream(error.getSuppressed())
                    .filter(ChainBuiltAt.class::isInstance)
                    .findAny()
                    .orElseGet(() -> new ChainBuiltAt(error));
            List<StackTraceElement> all =
                    join(List.of(places.getStackTrace()), chains.getOrDefault(promise, List.of()));
            places.setStackTrace(all.toArray(StackTraceElement[]::new));
        }
    }

    /** Without repeats, and only the latest, so that a loop or a long chain takes bounded memory. */
    private static List<StackTraceElement> join(List<StackTraceElement> earlier, List<StackTraceElement> later) {
        List<StackTraceElement> all =
                Stream.concat(earlier.stream(), later.stream()).distinct().toList();
        return List.copyOf(all.subList(Math.max(0, all.size() - MAX_PLACES), all.size()));
    }

    private static final class ChainBuiltAt extends Exception {
        private static final long serialVersionUID = 1;

        ChainBuiltAt(Throwable error) {
            super("The failed chain was built at these places, earliest first");
            setStackTrace(new StackTraceElement[0]);
            error.addSuppressed(this);
        }
    }
}
