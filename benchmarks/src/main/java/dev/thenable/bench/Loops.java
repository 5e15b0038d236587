package dev.thenable.bench;

import static java.time.Duration.ofMinutes;

import dev.thenable.loop.EventLoop;
import io.activej.eventloop.Eventloop;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The thread that each side works on. JMH makes only the one that a benchmark method asks for. */
public final class Loops {
    private Loops() {}

    static ExecutorService virtualThreadPerTask() {
        try {
            return (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "Virtual threads need Java 21. On an older one, run only the thenable side.", e);
        }
    }

    /** Thenable's event loop. */
    @State(Scope.Thread)
    public static class ThenableLoop {
        final EventLoop loop = EventLoop.builder().stallThreshold(ofMinutes(1)).build(); // a batch may be one long task

        @TearDown
        public void close() {
            loop.close();
        }
    }

    /** The event loop of Kotlin's coroutines. */
    @State(Scope.Thread)
    public static class KotlinLoop {
        final Coroutines coroutines = new Coroutines();

        @TearDown
        public void close() {
            coroutines.close();
        }
    }

    /** A one-thread executor, for the libraries that have no loop. */
    @State(Scope.Thread)
    public static class OneThread {
        final ExecutorService executor = Executors.newSingleThreadExecutor();

        @TearDown
        public void close() {
            executor.shutdownNow();
        }
    }

    /** An event-loop context of Vert.x. Its promises are made as Vert.x's own clients make theirs. */
    @State(Scope.Thread)
    public static class VertxLoop {
        final VertxInternal vertx = (VertxInternal) Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        final ContextInternal context = vertx.createEventLoopContext();
        final Executor executor = task -> context.runOnContext(ignored -> task.run());

        @TearDown
        public void close() {
            vertx.close().await();
        }
    }

    /** ActiveJ's event loop. */
    @State(Scope.Thread)
    public static class ActivejLoop {
        final Eventloop loop = Eventloop.create();

        @Setup
        public void start() {
            loop.keepAlive(true);
            new Thread(loop, "activej").start();
        }

        @TearDown
        public void close() {
            loop.execute(loop::breakEventloop);
        }
    }

    /** Netty's event loop for work without channels. */
    @State(Scope.Thread)
    public static class NettyLoop {
        final DefaultEventLoop loop = new DefaultEventLoop();

        @TearDown
        public void close() {
            loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
        }
    }

    /** Netty's event loop for channels, which has a lock-free queue. */
    @State(Scope.Thread)
    public static class NettyNioLoop {
        private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        final Executor loop = group.next();

        @TearDown
        public void close() {
            group.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
        }
    }
}
