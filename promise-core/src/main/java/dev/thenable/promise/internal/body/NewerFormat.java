package dev.thenable.promise.internal.body;

import dev.thenable.promise.runtime.Rewritten;

/** Refuses a machine that a later {@code await-compiler} wrote, before any of its code has run (W6). Any thread. */
final class NewerFormat {
    private static final int NEWEST_KNOWN = 1;

    /** A lambda's nest host is the top-level type that it is written in. The library's own machines have no format. */
    private static final ClassValue<Integer> FORMAT = new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> machine) {
            Rewritten mark = machine.getNestHost().getAnnotation(Rewritten.class);
            return mark == null ? NEWEST_KNOWN : mark.value();
        }
    };

    private NewerFormat() {}

    static void refuse(Object machine) {
        int format = FORMAT.get(machine.getClass());
        if (format > NEWEST_KNOWN) {
            throw new UnsupportedClassVersionError(machine.getClass()
                            .getNestHost()
                            .getName()
                    + " was rewritten by a newer await-compiler, to format " + format + ", and this promise-core runs"
                    + " formats up to " + NEWEST_KNOWN + ". Upgrade promise-core to the version of that compiler.");
        }
    }
}
