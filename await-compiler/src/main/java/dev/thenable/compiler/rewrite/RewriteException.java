package dev.thenable.compiler.rewrite;

/** A class that can't be rewritten. The message is for the user, and gives the fix. */
public final class RewriteException extends Exception {
    public static final int NO_LINE = -1;
    private static final long serialVersionUID = 1;

    private final int line;

    RewriteException(int line, String message) {
        super(message);
        this.line = line;
    }

    /** In the class's source file, or {@link #NO_LINE}. */
    public int line() {
        return line;
    }
}
