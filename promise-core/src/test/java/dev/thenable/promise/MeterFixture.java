package dev.thenable.promise;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;

/** Loops of both kinds, and a gate at which code stands still until the test opens it. */
abstract class MeterFixture {
    enum Kind {
        OWN,
        HOSTED
    }

    final ExecutorService host = Executors.newSingleThreadExecutor();
    final CompletableFuture<Void> gate = new CompletableFuture<>();
    private final List<EventLoop> loops = new ArrayList<>();

    @AfterEach
    void closeLoops() {
        gate.complete(null);
        loops.forEach(EventLoop::close);
        host.shutdown();
    }

    EventLoop start(Kind kind) {
        return start(kind, EventLoop.builder().stallThreshold(Duration.ofMinutes(1)));
    }

    EventLoop start(Kind kind, EventLoop.Builder builder) {
        EventLoop loop = (kind == Kind.HOSTED ? builder.host(host) : builder).build();
        loops.add(loop);
        return loop;
    }

    void waitAtGate() {
        gate.join();
    }

    /** Returns once a task has run the code and gone on to wait at the gate. */
    void block(EventLoop loop, Runnable first) throws InterruptedException {
        var begun = new CountDownLatch(1);
        loop.execute(() -> {
            first.run();
            begun.countDown();
            waitAtGate();
        });
        assertThat(begun.await(20, SECONDS)).isTrue();
    }

    static void eventually(ThrowingRunnable assertion) {
        Patience.eventually().untilAsserted(assertion);
    }

    static void letPass(long millis) {
        long start = System.nanoTime();
        eventually(() -> assertThat(System.nanoTime() - start).isGreaterThan(millis * 1_000_000));
    }
}
