package dev.thenable.samples.service;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.thenable.loop.EventLoop;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Netty's event loops, each the host of one loop of Thenable's. */
final class NettyLoops implements AutoCloseable {
    final EventLoopGroup group;

    /** Only read, once built. */
    private final Map<EventExecutor, EventLoop> hosted = new HashMap<>();

    NettyLoops(int threads) {
        group = new MultiThreadIoEventLoopGroup(threads, NioIoHandler.newFactory());
        for (EventExecutor host : group) {
            hosted.put(host, EventLoop.builder().host(host).build());
        }
    }

    EventLoop of(Channel channel) {
        return Objects.requireNonNull(hosted.get(channel.eventLoop()));
    }

    /** Stop the intake first. The loops share the grace. */
    boolean closeGracefully(Duration grace) {
        long deadline = System.nanoTime() + grace.toNanos();
        boolean finished = true;
        for (EventExecutor host : group) {
            // A channel handler that found the intake still open has started its body by the time this returns.
            host.submit(() -> {}).syncUninterruptibly();
            Duration left = Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
            finished &= Objects.requireNonNull(hosted.get(host)).closeGracefully(left);
        }
        return finished;
    }

    /** The loops go before their hosts, so that bodies unwind on their own threads. */
    @Override
    public void close() {
        hosted.values().forEach(EventLoop::close);
        group.shutdownGracefully(0, 5, SECONDS).syncUninterruptibly();
    }
}
