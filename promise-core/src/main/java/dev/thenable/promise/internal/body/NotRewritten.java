package dev.thenable.promise.internal.body;

import dev.thenable.promise.Threadless;
import dev.thenable.promise.runtime.Rewritten;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;

/** Warns, once in a process, of a {@code @Threadless} type that {@code await-compiler} has not seen (W7). Any thread. */
final class NotRewritten {
    private static final AtomicBoolean warned = new AtomicBoolean();

    /** A lambda's nest host is the top-level type that it is written in. */
    private static final ClassValue<Boolean> MISSED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> lambda) {
            Class<?> type = lambda.getNestHost();
            return type.isAnnotationPresent(Threadless.class) && !type.isAnnotationPresent(Rewritten.class);
        }
    };

    private NotRewritten() {}

    static void warnOnce(Object code) {
        if (!warned.get() && MISSED.get(code.getClass()) && !warned.getAndSet(true)) {
            System.getLogger("dev.thenable")
                    .log(
                            Level.WARNING,
                            code.getClass().getNestHost().getName()
                                    + " is @Threadless but was compiled without await-compiler, so its bodies run on"
                                    + " threads. If dev.thenable:await-compiler is set up as docs/threadless.md shows, an"
                                    + " IDE or an earlier build wrote the class: clean, and build with javac. If the"
                                    + " build lists its processors, as <annotationProcessors> does, add"
                                    + " dev.thenable.compiler.AwaitProcessor. From JDK 23 on, a processor on the class"
                                    + " path needs -proc:full.");
        }
    }
}
