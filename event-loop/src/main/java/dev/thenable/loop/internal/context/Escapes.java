package dev.thenable.loop.internal.context;

import org.jspecify.annotations.Nullable;

/** Remembers the context that an error was thrown out of, until the library catches it a few frames further out (D3). */
final class Escapes {
    private record Escape(Throwable error, Context from) {}

    private static final ThreadLocal<@Nullable Escape> LATEST = new ThreadLocal<>();

    /** Spares the failures of a program without contexts a look-up. Only the thread that set it needs to see it. */
    private static boolean any;

    private Escapes() {}

    /** A full stack or heap is no place to load a class. */
    static void load() {}

    /** The innermost context counts. */
    @SuppressWarnings("ReferenceEquality")
    static void note(Throwable error, @Nullable Context from) {
        try {
            Escape latest = LATEST.get();
            if (from != null && from != Context.EMPTY && (latest == null || latest.error != error)) {
                any = true;
                LATEST.set(new Escape(error, from));
            }
        } catch (VirtualMachineError noRoom) {
            // The error matters more than its context.
        }
    }

    @SuppressWarnings("ReferenceEquality")
    static @Nullable Context take(Throwable error) {
        Escape latest = any ? LATEST.get() : null;
        if (latest == null) {
            return null;
        }
        LATEST.set(null);
        return latest.error == error ? latest.from : null;
    }
}
