package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.PATIENCE;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncSemaphore;
import dev.thenable.stream.AsyncStream;
import dev.thenable.testing.LoopExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A loop that works through items which are all ready still gives everything else a turn. */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class BacklogTest {
    /** Far more than any machine takes in one slice. */
    private static final int ITEMS = 300_000;

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<Integer> seen = new ArrayList<>();

    enum Reader {
        TAKE,
        NEXT,
        FOR_EACH,
        WITH_PERMIT
    }

    /** Reads until the queue is empty or it is told to stop. Runs the interruption at its first item. */
    private Promise<?> read(Reader reader, Runnable interruption, BooleanSupplier stop) {
        AsyncQueue<Integer> queue = AsyncQueue.unbounded();
        IntStream.range(0, ITEMS).forEach(queue::offer);
        queue.close();
        AsyncStream<Integer> stream = queue.stream();
        if (reader == Reader.FOR_EACH) {
            return stream.takeWhile(item -> !stop.getAsBoolean()).forEach(item -> see(item, interruption));
        }
        AsyncSemaphore permits = AsyncSemaphore.create(1);
        return async(() -> {
            while (seen.size() < ITEMS && !stop.getAsBoolean()) {
                Promise<Integer> item = switch (reader) {
                    case TAKE -> queue.take();
                    case NEXT -> stream.next().map(next -> next.get());
                    default -> permits.withPermit(() -> Promise.resolve(seen.size()));
                };
                see(await(item), interruption);
            }
        });
    }

    private void see(int item, Runnable interruption) {
        seen.add(item);
        if (seen.size() == 1) {
            interruption.run();
        }
    }

    private void assertInterruptedInOrder() {
        assertThat(seen.size()).isBetween(1, ITEMS - 1);
        assertThat(seen).isEqualTo(IntStream.range(0, seen.size()).boxed().toList());
    }

    @ParameterizedTest
    @EnumSource
    void o6_aTimerFiresBeforeTheBacklogIsDone(Reader reader) {
        var fired = new AtomicBoolean();

        Promise.startOn(
                        test.loop(),
                        () -> read(reader, () -> test.loop().setTimeout(ZERO, () -> fired.set(true)), fired::get))
                .join();

        assertInterruptedInOrder();
    }

    @ParameterizedTest
    @EnumSource
    @Tag(LoopExtension.NOT_HOSTED)
    void o6_theHostRunsItsOtherTasksBeforeTheBacklogIsDone(Reader reader) {
        var ran = new AtomicBoolean();
        ExecutorService host = Executors.newSingleThreadExecutor();
        try (EventLoop loop =
                EventLoop.builder().host(host).stallThreshold(PATIENCE).build()) {
            Promise.startOn(loop, () -> read(reader, () -> host.execute(() -> ran.set(true)), ran::get))
                    .join();
        } finally {
            host.shutdown();
        }

        assertInterruptedInOrder();
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void o6_aLongDrainOfShortJobsIsReported() {
        var report = new CompletableFuture<Throwable>();
        try (EventLoop loop = EventLoop.builder().stallThreshold(ofMillis(50)).build()) {
            loop.setErrorHandler(report::complete);
            var giveUp = new AtomicBoolean();
            Promise.startOn(
                    loop,
                    () -> spinUntil(() -> {
                        LockSupport.parkNanos(
                                100_000); // or the drain ends after 100,000 jobs, within the threshold (O3)
                        return report.isDone() || giveUp.get();
                    }));

            try {
                assertThat(report).succeedsWithin(PATIENCE).isInstanceOf(LoopStalledException.class);
            } finally {
                giveUp.set(true);
            }
        }
    }

    private static Promise<?> spinUntil(BooleanSupplier done) {
        return done.getAsBoolean() ? Promise.resolve() : Promise.resolve().then(step -> spinUntil(done));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 5})
    @Tag(LoopExtension.NOT_HOSTED)
    void o6_s2_aTimeoutOnABusyLoopDoesNotFallBetweenATakeAndItsSteps(int steps) {
        EventLoop loop = test.newLoop(EventLoop.builder().virtualTime().stallThreshold(PATIENCE));
        AsyncQueue<String> inbox = AsyncQueue.unbounded();
        var spins = new AtomicInteger();

        Promise<String> got = Promise.startOn(loop, () -> {
            loop.setTimeout(ofMillis(100), () -> spinUntil(() -> spins.incrementAndGet() > 300_000));
            loop.setTimeout(ofMillis(100), () -> inbox.offer("job"));
            Promise<String> item = inbox.take();
            for (int i = 0; i < steps; i++) {
                item = item.map(String::trim);
            }
            return item.timeout(ofMillis(100));
        });

        assertThat(got.join()).isEqualTo("job");
    }
}
