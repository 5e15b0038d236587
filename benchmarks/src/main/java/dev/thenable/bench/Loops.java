package dev.thenable.bench;

import static java.time.Duration.ofMinutes;

import dev.thenable.loop.EventLoop;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The thread that each side works on. JMH makes only the one that a benchmark method asks for. */
public final class Loops {
    private Loops() {}

    /** Thenable's event loop. */
    @State(Scope.Thread)
    public static class ThenableLoop {
        final EventLoop loop = EventLoop.builder().stallThreshold(ofMinutes(1)).build(); // a batch may be one long task

        @Setup
        public void warmUp() {
            OtherHandlers.runOn(loop);
        }

        @TearDown
        public void close() {
            loop.close();
        }
    }

    /** The event loop of Kotlin's coroutines. */
    @State(Scope.Thread)
    public static class KotlinLoop {
        final Coroutines coroutines = new Coroutines();

        @Setup
        public void warmUp() {
            var unused = coroutines.otherBodies(OtherHandlers.ROUNDS).join();
        }

        @TearDown
        public void close() {
            coroutines.close();
        }
    }

    /** A one-thread executor, for the libraries that have no loop. */
    @State(Scope.Thread)
    public static class OneThread {
        final ExecutorService executor = Executors.newSingleThreadExecutor();

        @Setup
        public void warmUp() {
            OtherHandlers.runFuturesAndMonos();
        }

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

        @Setup
        public void warmUp() {
            OtherHandlers.runOn(context);
        }

        @TearDown
        public void close() {
            vertx.close().await();
        }
    }
}
