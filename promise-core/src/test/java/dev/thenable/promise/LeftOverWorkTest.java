package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Async.run;
import static dev.thenable.testing.Patience.PATIENCE;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import io.vavr.control.Try;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code run} does with the work that {@code main} has started and not waited for. */
@Threadless
class LeftOverWorkTest {
    private final AtomicInteger writes = new AtomicInteger();
    private final List<Throwable> reports = new CopyOnWriteArrayList<>();

    enum Endless {
        BODY,
        REPEAT,
        INTERVAL
    }

    private Promise<Integer> write() {
        return Promise.blocking(() -> writes.incrementAndGet());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void a5_startedWorkFinishesWithTheStepsChainedToIt(boolean mainThrows) {
        var result = Try.run(() -> run(() -> {
            for (int i = 0; i < 100; i++) {
                write().then(first -> Promise.compute(() -> writes.incrementAndGet()))
                        .then(second -> write().timeout(PATIENCE))
                        .thenAccept(third -> writes.incrementAndGet());
            }
            if (mainThrows) {
                throw new IOException("boom");
            }
        }));

        assertThat(result.isFailure()).isEqualTo(mainThrows);
        assertThat(writes).hasValue(400);
    }

    @Test
    void a5_aUsingThatIsLeftOverOpensUsesAndReleases() throws Exception {
        List<String> log = new CopyOnWriteArrayList<>();

        run(() -> {
            Promise.using(
                    Promise.blocking(() -> log.add("open")),
                    file -> Promise.blocking(() -> log.add("write")),
                    file -> Promise.blocking(() -> log.add("close")));
        });

        assertThat(log).containsExactly("open", "write", "close");
    }

    @ParameterizedTest
    @EnumSource
    void a5_whatKeepsStartingWorkDoesNotKeepRunFromReturning(Endless endless) throws Exception {
        run(() -> {
            EventLoop.current().setErrorHandler(reports::add);
            start(endless);
            while (writes.get() < 3) {
                await(Promise.sleep(ofMillis(1)));
            }
        });

        assertThat(reports).isEmpty();
    }

    @Test
    @Tag("slow") // stuck work gets five real seconds
    void a5_stuckWorkIsReportedWithAFixEvenIfItWasCancelled() throws Exception {
        var begun = new CompletableFuture<Boolean>();
        var testIsOver = new CountDownLatch(1);
        try {
            run(() -> {
                EventLoop.current().setErrorHandler(reports::add);
                Promise<Void> stuck = Promise.blocking(() -> {
                    begun.complete(true);
                    testIsOver.await();
                });
                await(begun);
                stuck.cancel();
            });
        } finally {
            testIsOver.countDown();
        }

        assertThat(reports)
                .filteredOn(report -> report.getMessage().startsWith("main has returned"))
                .singleElement()
                .matches(report -> report.getMessage().contains("start it with blockingInterruptibly"));
    }

    @Test
    void a5_interruptibleWorkThatIsLeftOverIsInterruptedAndNotReported() throws Exception {
        var begun = new CompletableFuture<Boolean>();
        var interrupted = new CompletableFuture<Boolean>();

        run(() -> {
            EventLoop.current().setErrorHandler(reports::add);
            Promise.blockingInterruptibly(() -> {
                begun.complete(true);
                try {
                    new CountDownLatch(1).await();
                } catch (InterruptedException expected) {
                    interrupted.complete(true);
                }
            });
            await(begun);
        });

        assertThat(interrupted).succeedsWithin(PATIENCE);
        assertThat(reports).isEmpty();
    }

    private void start(Endless endless) {
        switch (endless) {
            case BODY ->
                async(() -> {
                    while (writes.get() >= 0) {
                        await(write());
                    }
                });
            case REPEAT -> Promise.repeat(ofMillis(1), this::write);
            case INTERVAL -> EventLoop.current().setInterval(ofMillis(1), this::write);
        }
    }

    @Test
    @Tag("slow") // cleanup gets five real seconds, twice
    void a5_l1_aWorkerThatSwallowsItsCancellationIsReportedAndLeft() throws Exception {
        var testIsOver = new AtomicBoolean();
        var returned = CompletableFuture.supplyAsync(() -> Try.run(() -> run(() -> {
            EventLoop.current().setErrorHandler(reports::add);
            async(() -> {
                while (!testIsOver.get()) {
                    try {
                        await(write());
                    } catch (Exception tryAgain) {
                        writes.decrementAndGet();
                    }
                }
            });
            await(write());
        })));

        try {
            assertThat(returned).succeedsWithin(PATIENCE).matches(Try::isSuccess);
        } finally {
            testIsOver.set(true);
        }
        assertThat(reports).anyMatch(report -> report.getMessage().contains("async body"));
    }
}
