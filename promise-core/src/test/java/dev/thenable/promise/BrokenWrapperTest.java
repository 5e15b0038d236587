package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.testing.LoopExtension;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Code that others depend on runs once, whatever a wrapper does. */
@Tag(LoopExtension.HOSTED_TOO)
class BrokenWrapperTest extends PromiseFixture {
    private final AsyncLocal<String> request = AsyncLocal.create();

    enum Fault {
        THROWS_FIRST,
        THROWS_AFTERWARDS,
        DROPS_ITS_TASK;

        void run(Runnable task) {
            if (this == THROWS_AFTERWARDS) {
                task.run();
            }
            if (this != DROPS_ITS_TASK) {
                throw new IllegalStateException("A wrapper that is broken");
            }
        }
    }

    /** Only what the code hands over captures the wrapper. */
    private <T> T handOverWith(Fault fault, Supplier<T> code) {
        UnaryOperator<Runnable> wrapper = task -> () -> fault.run(task);
        Handle broken = AsyncLocal.propagate(wrapper);
        try {
            return request.callWith("r1", code::get);
        } finally {
            broken.cancel();
        }
    }

    private void assertRanOnceAndReported() {
        assertThat(log).containsExactly("r1");
        assertThat(test.takeReports())
                .hasSize(1)
                .allSatisfy(report -> assertThat(report).hasMessageStartingWith("A wrapper"));
    }

    @ParameterizedTest
    @EnumSource
    void c4_andFinallyRunsAndPassesTheValueOn(Fault fault) {
        inBody(() -> {
            var done = handOverWith(fault, () -> Promise.resolve(7).andFinally(() -> log.add(request.get())));
            assertThat(await(done)).isEqualTo(7);
        });
        assertRanOnceAndReported();
    }

    @ParameterizedTest
    @EnumSource
    void c4_theCleanupsOwnErrorStillRejects(Fault fault) {
        inBody(() -> {
            var done = handOverWith(
                    fault,
                    () -> Promise.resolve(7).finallyThen(() -> {
                        log.add(request.get());
                        return throwBoom();
                    }));
            assertThat(errorOf(done)).isSameAs(boom);
        });
        assertRanOnceAndReported();
    }

    @ParameterizedTest
    @EnumSource
    void c5_usingRejectsWithTheWrappersErrorAndReleases(Fault fault) {
        inBody(() -> {
            AutoCloseable resource = () -> log.add(request.get());
            var done = handOverWith(fault, () -> Promise.using(Promise.resolve(resource), open -> Promise.resolve(7)));
            assertThat(errorOf(done)).hasMessageStartingWith("A wrapper");
        });
        assertRanOnceAndReported();
    }

    @ParameterizedTest
    @EnumSource
    void c3_aCancelHookRuns(Fault fault) {
        inBody(() -> {
            Resolver<String> work = Promise.resolver();
            handOverWith(fault, () -> {
                work.onCancel(() -> log.add(request.get()));
                return work;
            });
            Promise<String> ended = work.promise().andFinally(() -> {});
            work.promise().cancel();
            await(ended.settled());
        });
        assertRanOnceAndReported();
    }

    /** As a socket's promise does, this one depends on code that the loop runs. */
    private void assertRuns(Fault fault, Consumer<Runnable> handOver) throws Exception {
        var ran = new CompletableFuture<String>();
        test.run(() -> handOverWith(fault, () -> {
            handOver.accept(() -> ran.complete(request.get()));
            return ran;
        }));
        assertThat(test.takeReport()).hasMessageStartingWith("A wrapper");
        test.run(() -> {});
        assertThat(ran).isCompletedWithValue("r1");
    }

    @ParameterizedTest
    @EnumSource
    void t5_aTaskAMicrotaskATimerAndAChannelWaitRun(Fault fault) throws Exception {
        EventLoop loop = test.loop();
        assertRuns(fault, loop::execute);
        assertRuns(fault, loop::queueMicrotask);
        assertRuns(fault, task -> loop.setTimeout(Duration.ZERO, task));
        Pipe pipe = Pipe.open();
        try (Pipe.SinkChannel writable = pipe.sink()) {
            writable.configureBlocking(false);
            assertRuns(fault, task -> loop.whenReady(writable, SelectionKey.OP_WRITE, task));
        } finally {
            pipe.source().close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void e4_aCallbackRuns(Fault fault) {
        inBody(() -> {
            Promise<Integer> source = Promise.resolve(7);
            await(handOverWith(fault, () -> {
                source.onSettled((value, error) -> log.add(request.get()));
                return source;
            }));
        });
        assertRanOnceAndReported();
    }
}
