package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.testing.ChildJvm;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class ContextTest extends PromiseFixture {
    private final AsyncLocal<String> request = AsyncLocal.create();
    private final ThreadLocal<String> legacy = new ThreadLocal<>();

    private Runnable carryLegacy(Runnable task) {
        String captured = legacy.get();
        return () -> {
            String before = legacy.get();
            legacy.set(captured);
            try {
                task.run();
            } finally {
                legacy.set(before);
            }
        };
    }

    /** Hands the reader over in every way there is, and gathers what it read each time. */
    private Promise<List<String>> readEverywhere(Supplier<String> read, Promise<?> gate) {
        EventLoop loop = test.loop();
        Promise<String> failing = gate.then(open -> Promise.reject(boom));
        Function<Consumer<Runnable>, Promise<String>> via =
                door -> Promise.create(resolver -> door.accept(() -> resolver.resolve(read.get())));
        return Promise.gather(List.of(
                gate.map(open -> read.get()),
                gate.then(open -> Promise.resolve(read.get())),
                failing.catchError(IOException.class, error -> read.get()),
                via.apply(task -> gate.tap(open -> task.run())),
                via.apply(task -> gate.andFinally(task::run)),
                via.apply(task -> gate.onSettled((value, error) -> task.run())),
                via.apply(loop::execute),
                via.apply(loop::queueMicrotask),
                via.apply(task -> loop.setTimeout(ofMillis(1), task)),
                via.apply(task ->
                        Promise.create(hooked -> hooked.onCancel(task::run)).cancel()),
                via.apply(task -> Promise.using(gate, open -> gate, open -> Promise.blocking(task::run))),
                async(() -> await(gate.map(open -> "")) + read.get()),
                Async.scope(scope -> await(scope.fork(read::get))),
                Promise.startOn(loop, () -> Promise.resolve(read.get())),
                Promise.retry(Retry.attempts(1), () -> Promise.resolve(read.get())),
                Promise.mapConcurrent(List.of(1), 1, one -> Promise.resolve(read.get()))
                        .map(all -> all.get(0)),
                Promise.blocking(read::get),
                Promise.compute(read::get),
                Promise.compute(0, 99, (from, to) -> read.get(), (a, b) -> a.equals(b) ? read.get() : "mixed")));
    }

    @Test
    void t5_aValueReachesAllCodeHandedOverAndNeverComesFromTheSettler() {
        inBody(() -> {
            Resolver<String> gate = Promise.resolver();
            Supplier<String> read = () -> String.valueOf(request.get());
            Promise<List<String>> a = request.callWith("a", () -> readEverywhere(read, gate.promise()));
            Promise<List<String>> b = request.callWith("b", () -> readEverywhere(read, gate.promise()));
            Promise<List<String>> none = readEverywhere(read, gate.promise());

            request.runWith("settler", () -> gate.resolve("open"));

            assertThat(await(a)).containsOnly("a");
            assertThat(await(b)).containsOnly("b");
            assertThat(await(none)).containsOnly("null");
        });
    }

    @Test
    void t5_aWrapperCarriesAThreadLocalUntilItIsCancelled() {
        Handle carrying = AsyncLocal.propagate(this::carryLegacy);
        try {
            inBody(() -> {
                legacy.set("a");
                assertThat(await(readEverywhere(legacy::get, after(1, 0)))).containsOnly("a");
                assertThat(errorOf(Promise.resolve().map(nothing -> throwBoom())))
                        .isSameAs(boom);

                assertThat(carrying.cancel()).isTrue();
                assertThat(await(Promise.resolve().<String>map(nothing -> legacy.get())))
                        .isNull();
            });
        } finally {
            assertThat(carrying.cancel()).isFalse();
        }
    }

    @Test
    void valuesNestAndAreRestoredAfterAThrow() {
        AsyncLocal<Integer> other = AsyncLocal.create();
        request.runWith(
                "outer",
                () -> other.runWith(1, () -> {
                    assertThat(request.callWith("inner", () -> request.get() + other.get()))
                            .isEqualTo("inner1");
                    assertThatThrownBy(() -> request.callWith(null, this::throwBoom))
                            .isSameAs(boom);
                    assertThat(request.get()).isEqualTo("outer");
                }));
        assertThat(request.get()).isNull();
    }

    @Test
    void e6_aWrapperThatDropsItsTaskRejectsInPlaceOfHanging() {
        Handle broken = AsyncLocal.propagate(task -> () -> {});
        Promise<Integer> work;
        try {
            work = Promise.blocking(() -> 1);
        } finally {
            broken.cancel();
        }
        assertThat(errorOf(work)).hasMessageContaining("did not run its argument");
    }

    @Test
    @Tag("threads")
    void t5_theLibrarysThreadsInheritNothingFromTheirFirstUser() throws Exception {
        assertThat(ChildJvm.run(FirstUser.class, List.of(), ofSeconds(30))).contains("[null, null, null, null]");
    }

    static final class FirstUser {
        public static void main(String[] args) {
            var secret = new InheritableThreadLocal<String>();
            secret.set("secret");
            System.out.println(Promise.gather(List.of(
                            Promise.resolve().map(nothing -> secret.get()),
                            async(secret::get),
                            Promise.blocking(secret::get),
                            Promise.compute(secret::get)))
                    .join());
        }
    }
}
