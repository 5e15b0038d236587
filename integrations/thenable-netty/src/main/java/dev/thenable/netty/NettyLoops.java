package dev.thenable.netty;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.EventLoop;
import io.netty.channel.Channel;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.SingleThreadEventExecutor;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;

/**
 * One loop for each of Netty's executors. Its handlers and threadless bodies run on the executor's thread, so they share
 * a channel handler's fields without a lock.
 *
 * <pre>{@code
 * async(loopOf(channel), () -> channel.writeAndFlush(await(loadName(7))));
 * }</pre>
 *
 * <p>The loop closes when its executor shuts down, which cancels its work. To let the work finish, call the loop's
 * {@link EventLoop#closeGracefully closeGracefully} first. Any thread may call these methods.
 */
public final class NettyLoops {
    private static final Map<EventExecutor, EventLoop> LOOPS = new ConcurrentHashMap<>();

    private NettyLoops() {}

    /**
     * {@return the loop of the channel's executor, which its other channels share}
     *
     * @throws IllegalStateException if the channel has not been registered with an executor
     * @throws IllegalArgumentException for an {@code EmbeddedChannel}, which takes no tasks from other threads
     */
    public static EventLoop loopOf(Channel channel) {
        return loopOf(requireNonNull(channel, "channel is null").eventLoop());
    }

    /**
     * {@return the executor's loop} It is made at the first call, and is not replaced if you close it.
     *
     * @throws IllegalArgumentException for the executor of an {@code EmbeddedChannel}
     */
    public static EventLoop loopOf(EventExecutor executor) {
        EventLoop known = LOOPS.get(requireNonNull(executor, "executor is null"));
        return known != null ? known : open(executor);
    }

    private static synchronized EventLoop open(EventExecutor executor) {
        EventLoop known = LOOPS.get(executor);
        if (known != null) {
            return known;
        }
        Future<?> termination = terminationOf(executor);
        EventLoop loop = EventLoop.builder().host(executor).build();
        if (executor.isShutdown()) {
            loop.close(); // before the caller has it, so that it takes no work
            return loop;
        }
        LOOPS.put(executor, loop);
        closeWhileTasksStillRun(executor, loop);
        termination.addListener(ended -> {
            if (executor.isShutdown()) { // the future of an executor that never ends has failed from the start
                LOOPS.remove(executor);
                beginClosing(loop);
            }
        });
        return loop;
    }

    private static Future<?> terminationOf(EventExecutor executor) {
        try {
            return executor.terminationFuture();
        } catch (UnsupportedOperationException embedded) {
            throw new IllegalArgumentException(
                    executor.getClass().getSimpleName() + " cannot host a loop, since it does not say when it ends."
                            + " In a test, use a LocalChannel in place of an EmbeddedChannel.",
                    embedded);
        }
    }

    /** So cleanup runs on the executor's thread, where it can still use the channels. */
    private static void closeWhileTasksStillRun(EventExecutor executor, EventLoop loop) {
        if (executor instanceof SingleThreadEventExecutor thread) {
            try {
                thread.addShutdownHook(() -> beginClosing(loop));
            } catch (RejectedExecutionException fullOrShutDown) {
                // The loop closes when the executor has terminated.
            }
        }
    }

    /** Called on the loop, {@code close} does not wait, so none of Netty's threads is blocked. */
    private static void beginClosing(EventLoop loop) {
        try {
            loop.execute(loop::close);
        } catch (RejectedExecutionException closing) {
            // It was closed before, or has just found that its host is gone.
        }
    }
}
