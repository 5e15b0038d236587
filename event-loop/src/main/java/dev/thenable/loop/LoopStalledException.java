package dev.thenable.loop;

/** Reported when one piece of code holds a loop for too long (E5). The stack trace is that code's. Never thrown. */
public final class LoopStalledException extends RuntimeException {
    private static final long serialVersionUID = 1;

    LoopStalledException(String message) {
        super(message);
    }
}
