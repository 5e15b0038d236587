package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DumpTest extends MeterFixture {
    @ParameterizedTest
    @EnumSource
    void bodiesAreGroupedByWhereTheyWait(Kind kind) throws Exception {
        EventLoop loop = start(kind);
        async(loop, () -> waitBelow(1));
        for (int i = 0; i < 30; i++) {
            async(loop, () -> waitBelow(0));
        }
        async(loop, this::waitAtGate);

        eventually(() -> assertThat(loop.dump().lines().filter(line -> line.endsWith(" body")))
                .containsExactly("running body", "30 x suspended body", "suspended body"));
    }

    @Test
    void rareStacksAreCountedByTheirLine() {
        EventLoop loop = start(Kind.OWN);
        for (int i = 0; i < 30; i++) {
            int depth = 100 + i;
            async(loop, () -> waitBelow(depth));
        }

        eventually(() -> assertThat(loop.dump())
                .containsPattern("\n10 x suspended body at \\S*DumpTest.waitBelow")
                .contains(" more\n"));
        assertThat(loop.dump().lines().count()).isLessThan(20 * 66 + 5);
    }

    private static void waitBelow(int depth) throws Exception {
        if (depth == 0) {
            await(Promise.resolver().promise());
        } else {
            waitBelow(depth - 1);
        }
    }

    @Test
    void timersAreGroupedByKindAndRareKindsAreCounted() {
        EventLoop loop = start(Kind.OWN, EventLoop.builder().virtualTime());
        String dump = CompletableFuture.supplyAsync(
                        () -> {
                            for (int i = 0; i < 1_000; i++) {
                                Promise.sleep(ofHours(1 + i % 2));
                                Promise.resolver().promise().timeout(ofHours(1 + i));
                            }
                            loop.hold();
                            return loop.dump();
                        },
                        loop)
                .join();

        assertThat(dump.lines().skip(1))
                .hasSize(52)
                .startsWith("1000 x sleep, due in 3600000 ms to 7200000 ms", "timeout of PT1H, due in 3600000 ms")
                .endsWith("951 x other timers", "1000 chains wait on callbacks or queues");
    }

    @ParameterizedTest
    @EnumSource
    void onlyTheFirstChannelsAreNamed(Kind kind) throws Exception {
        EventLoop loop = start(kind);
        List<Pipe> pipes = new ArrayList<>();
        try {
            for (int i = 0; i < 25; i++) {
                pipes.add(Pipe.open());
                loop.whenReady(pipes.get(i).source().configureBlocking(false), SelectionKey.OP_READ, () -> {});
            }

            eventually(() -> assertThat(loop.dump().lines().skip(1))
                    .hasSize(11)
                    .contains("15 x channel wait to read on other channels"));
        } finally {
            for (Pipe pipe : pipes) {
                pipe.source().close();
                pipe.sink().close();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void d2_offloadedWorkShowsOnItsOwnLoopWithItsStack(Kind kind) {
        EventLoop loop = start(kind);
        EventLoop other = start(Kind.OWN);
        ExecutorService two = Executors.newFixedThreadPool(2);
        ForkJoinPool one = new ForkJoinPool(1);
        var last = new CompletableFuture<Promise<?>>();
        try {
            loop.hold();
            loop.execute(() -> {
                Promise.compute(this::waitAtGate, one);
                for (int i = 0; i < 5; i++) {
                    Promise.blocking(this::waitAtGate, two);
                }
                last.complete(Promise.blocking(this::waitAtGate, two));
            });

            eventually(() -> assertThat(loop.dump())
                    .contains("\n2 x running blocking work\n", "waitAtGate", "\nrunning compute work\n")
                    .contains("\n4 x queued blocking or compute work\n"));
            assertThat(other.dump()).doesNotContain(" work");

            last.join().cancel();
            eventually(() -> assertThat(loop.dump()).contains("\n3 x queued blocking or compute work\n"));
        } finally {
            gate.complete(null);
            two.shutdown();
            one.shutdown();
        }
        eventually(() -> assertThat(loop.dump()).doesNotContain(" work"));
    }
}
