package dev.thenable.test;

import java.time.Duration;

/** Extensions whose limits do not depend on the speed of the machine. */
final class Extensions {
    private static final Duration NEVER_REACHED = Duration.ofSeconds(50);

    private Extensions() {}

    /** For a test in which no limit is meant to be reached. */
    static ThenableExtension patient() {
        return new ThenableExtension(new Patience(NEVER_REACHED, NEVER_REACHED, Patience.USUAL.pause()));
    }

    /** For a test that hangs, and unwinds when it is stopped. */
    static ThenableExtension pausing(Patience.Pause pause) {
        return new ThenableExtension(new Patience(Patience.USUAL.limit(), NEVER_REACHED, pause));
    }

    /** For a test whose work outlasts any grace. */
    static ThenableExtension graceless(Patience.Pause pause) {
        return new ThenableExtension(new Patience(NEVER_REACHED, Duration.ofMillis(1), pause));
    }
}
