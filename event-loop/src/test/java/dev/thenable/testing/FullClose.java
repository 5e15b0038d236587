package dev.thenable.testing;

import static dev.thenable.testing.Patience.eventually;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import java.time.Duration;

/**
 * Closes a loop that may be hosted, from the test's thread. H4 lets closing return early once the host has begun no
 * turn for a second, as on a starved machine, and only then does this go on waiting. A close that returns unfinished
 * any sooner still shows.
 */
public final class FullClose {
    private static final Duration HOSTS_SECOND = Duration.ofSeconds(1);

    private FullClose() {}

    public static void closeFully(EventLoop loop) {
        long start = System.nanoTime();
        loop.close();
        if (mayHaveGivenUp(start)) {
            awaitLastTurn(loop);
            loop.close();
        }
    }

    /** Returns whether no work was cut short. */
    public static boolean closeFully(EventLoop loop, Duration grace) {
        long start = System.nanoTime();
        boolean finished = loop.closeGracefully(grace);
        if (finished || !mayHaveGivenUp(start)) {
            return finished;
        }
        awaitLastTurn(loop);
        return loop.closeGracefully(grace);
    }

    private static boolean mayHaveGivenUp(long start) {
        return System.nanoTime() - start >= HOSTS_SECOND.toNanos();
    }

    /** Only the last turn refuses the library's own tasks. One offered before the grace is over would count as work. */
    private static void awaitLastTurn(EventLoop closing) {
        Loop loop = Loop.behind(closing);
        eventually().until(() -> loop.hasCancelledWork() && !loop.offer(() -> {}));
    }
}
