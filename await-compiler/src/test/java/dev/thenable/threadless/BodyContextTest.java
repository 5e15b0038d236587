package dev.thenable.threadless;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.promise.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a threadless body shares with its loop, and what stays with it. */
@Threadless
class BodyContextTest extends ThreadlessFixture {
    private static final ThreadLocal<String> LEGACY = new ThreadLocal<>();

    private final AsyncLocal<String> request = AsyncLocal.create();
    private final List<Handle> wrappers = new ArrayList<>();

    @AfterEach
    void removeWrappers() {
        wrappers.forEach(Handle::cancel);
    }

    private void propagate(UnaryOperator<Runnable> wrapper) {
        wrappers.add(AsyncLocal.propagate(wrapper));
    }

    private static Runnable carryLegacy(Runnable task) {
        String captured = LEGACY.get();
        return () -> {
            String before = LEGACY.get();
            LEGACY.set(captured);
            try {
                task.run();
            } finally {
                LEGACY.set(before);
            }
        };
    }

    @Test
    void w4_aBodySharesTheThreadLocalsOfItsLoop() throws Exception {
        Promise<String> body = async(test.loop(), () -> {
            LEGACY.set("body");
            await(gate.promise());
            return LEGACY.get();
        });
        assertThat(test.call(LEGACY::get)).isEqualTo("body");
        test.run(() -> LEGACY.set("task"));
        gate.resolve("open");

        assertThat(body.join()).isEqualTo("task");
    }

    private Promise<String> readAcrossAwaits() {
        return async(() -> {
            String first = request.get();
            await(gate.promise());
            String second = request.get();
            await(pause());
            return first + " " + second + " " + request.get();
        });
    }

    @Test
    void w4_asyncLocalValuesStayWithTheBodyAndNeverComeFromTheSettler() throws Exception {
        List<Promise<String>> bodies = test.call(() -> List.of(
                request.callWith("a", this::readAcrossAwaits),
                request.callWith("b", this::readAcrossAwaits),
                readAcrossAwaits()));
        test.run(() -> request.runWith("settler", () -> gate.resolve("open")));

        assertThat(Promise.gather(bodies).join()).containsExactly("a a a", "b b b", "null null null");
        assertThat(test.call(request::get)).isNull();
    }

    @Test
    void w4_asyncLocalValuesPassFromAThreadedStarterAndReachCleanup() throws Exception {
        Work<Boolean> starter = () -> request.callWith(
                        "a",
                        () -> async(() -> {
                            try {
                                log.add("start " + request.get());
                                await(longSleep());
                            } finally {
                                await(Promise.resolve());
                                log.add("cleanup " + request.get());
                            }
                        }))
                .cancel();
        async(test.loop(), starter).join();
        test.loop().close();

        assertThat(log).containsExactly("start a", "cleanup a");
    }

    private Promise<Void> setAndReadLegacy(String name) {
        return async(() -> {
            for (int round = 1; round <= 2; round++) {
                LEGACY.set(name + round);
                await(pause());
                log.add(String.valueOf(LEGACY.get()));
            }
        });
    }

    @Test
    void w4_aWrapperCapturesAtEachSuspensionAndAppliesAtTheResumption() throws Exception {
        propagate(BodyContextTest::carryLegacy);
        test.call(() -> Promise.gather(List.of(setAndReadLegacy("a"), setAndReadLegacy("b"))))
                .join();
        removeWrappers();

        assertThat(log).containsExactlyInAnyOrder("a1", "b1", "a2", "b2");
        assertThat(test.call(LEGACY::get)).as("left on the loop's thread").isNull();
    }

    enum Fault {
        AT_CAPTURE,
        BEFORE_THE_TASK,
        AFTER_THE_TASK,
        DROPS_THE_TASK;

        Runnable wrap(Runnable task, RuntimeException error) {
            if (this == AT_CAPTURE) {
                throw error;
            }
            return () -> {
                if (this == AFTER_THE_TASK) {
                    task.run();
                }
                if (this != DROPS_THE_TASK) {
                    throw error;
                }
            };
        }
    }

    @ParameterizedTest
    @EnumSource
    void w4_aWrapperThatFailsAroundASuspensionIsReportedAndTheBodyGoesOnOnce(Fault fault) throws Exception {
        var broken = new IllegalStateException("broken wrapper");
        var failNext = new AtomicBoolean();
        // The test's own thread captures too, and must not take the fault.
        propagate(task -> test.loop().inLoop() && failNext.getAndSet(false) ? fault.wrap(task, broken) : task);
        Promise<String> body = request.callWith(
                "a",
                () -> async(test.loop(), () -> {
                    failNext.set(true);
                    log.add(await(gate.promise()) + " " + request.get());
                    await(pause());
                    return "ended " + request.get();
                }));
        assertThat(suspendedBodies()).isOne();
        gate.resolve("open");

        assertThat(body.join()).isEqualTo("ended a");
        assertThat(log).containsExactly("open a");
        assertThat(test.takeReports())
                .singleElement()
                .satisfies(report -> assertThat(report)
                        .hasMessageContaining(
                                fault == Fault.DROPS_THE_TASK ? "did not run its argument" : "broken wrapper"));
    }

    @Test
    void w4_aWrapperThatFailsBeforeTheStartRejectsTheBody() throws Exception {
        var broken = new IllegalStateException("broken wrapper");
        var failNext = new AtomicBoolean();
        propagate(task -> failNext.getAndSet(false) ? Fault.BEFORE_THE_TASK.wrap(task, broken) : task);
        Promise<Object> outcome = test.call(() -> {
            failNext.set(true);
            return Async.<Object>async(() -> log.add("started")).catchError(error -> error);
        });

        assertThat(outcome.join()).isSameAs(broken);
        assertThat(log).isEmpty();
    }
}
