package dev.thenable.loop;

/**
 * Says that one piece of code has held a loop for longer than its {@linkplain EventLoop.Builder#stallThreshold stall
 * threshold}, so that nothing else could run there. The stack trace is that code's. Move what it shows to
 * {@code Promise.blocking} or {@code Promise.compute}.
 *
 * <p>It is never thrown, and the code runs on. A watchdog thread passes it to the loop's
 * {@linkplain EventLoop#setErrorHandler error handler}, once for each stall.
 *
 * <pre>{@code
 * loop.setErrorHandler(error -> {
 *     if (error instanceof LoopStalledException) {
 *         System.err.println("Something blocks the loop:");
 *     }
 *     error.printStackTrace();
 * });
 * }</pre>
 */
public final class LoopStalledException extends RuntimeException {
    private static final long serialVersionUID = 1;

    LoopStalledException(String message) {
        super(message);
    }
}
