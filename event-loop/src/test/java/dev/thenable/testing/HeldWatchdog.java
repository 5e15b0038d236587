package dev.thenable.testing;

import static dev.thenable.testing.Patience.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Keeps a loop's watchdog from looking while a test sets a stall up. A stall is reported once (E5), so a thread that
 * is slow on its way to the stalling code would use that report up, with another stack.
 */
public final class HeldWatchdog {
    private HeldWatchdog() {}

    /** Runs the code while the watchdog is inside the report of an earlier stall. The handler gets all later ones. */
    public static void whileWatchdogIsHeld(EventLoop loop, Consumer<Throwable> handler, Runnable code) {
        var held = new CompletableFuture<Void>();
        var released = new CompletableFuture<Void>();
        loop.setErrorHandler(earlierStall -> {
            held.complete(null);
            released.join();
        });
        try {
            loop.execute(() -> {}); // ends any stall that the handler before this one was told of
            loop.execute(held::join);
            assertThat(held).succeedsWithin(PATIENCE);
            loop.setErrorHandler(handler);
            code.run();
        } finally {
            held.complete(null);
            released.complete(null);
        }
    }
}
