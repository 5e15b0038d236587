package dev.thenable.bench;

import dev.thenable.bench.Loops.VertxLoop;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vertx.core.internal.ContextInternal;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/**
 * An await that suspends one body and resumes another, in a {@link Ring}. An operation is one promise made, awaited
 * and fulfilled. The peer needs Java 21.
 */
@OperationsPerInvocation(ThreadedRing.SWITCHES)
public class AwaitSwitch extends Row {
    @Benchmark
    public void thenable(ThenableRing ring) throws Exception {
        ring.run();
    }

    @Benchmark
    public void vertx(VertxRing ring) throws Exception {
        ring.run();
    }

    /** Async bodies on one loop. */
    public static class ThenableRing extends ThreadedRing<Resolver<Integer>> {
        private final EventLoop loop = EventLoop.create();

        @Override
        void startBody(Runnable body) {
            Async.async(loop, body::run);
        }

        @Override
        void handOver(Runnable task) {
            loop.execute(task);
        }

        @Override
        Resolver<Integer> newMailbox() {
            return Promise.resolver();
        }

        @Override
        Integer await(Resolver<Integer> mailbox) throws Exception {
            return Async.await(mailbox.promise());
        }

        @Override
        void send(Resolver<Integer> mailbox, Integer count) {
            mailbox.resolve(count);
        }

        @Override
        void closeSide() {
            loop.close();
        }
    }

    /** Tasks of one virtual-thread context, which also runs one at a time. */
    public static class VertxRing extends ThreadedRing<io.vertx.core.Promise<Integer>> {
        private final VertxLoop side = new VertxLoop();
        private final ContextInternal context = side.vertx.createVirtualThreadContext();

        @Override
        void startBody(Runnable body) {
            handOver(body);
        }

        @Override
        void handOver(Runnable task) {
            context.runOnContext(ignored -> task.run());
        }

        @Override
        io.vertx.core.Promise<Integer> newMailbox() {
            return io.vertx.core.Promise.promise();
        }

        @Override
        Integer await(io.vertx.core.Promise<Integer> mailbox) {
            return mailbox.future().await();
        }

        @Override
        void send(io.vertx.core.Promise<Integer> mailbox, Integer count) {
            mailbox.complete(count);
        }

        @Override
        void closeSide() {
            side.close();
        }
    }
}
