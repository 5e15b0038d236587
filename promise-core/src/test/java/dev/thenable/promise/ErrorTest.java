package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thenable.compute.Problem;
import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedRunnable;
import io.vavr.control.Try;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag(LoopExtension.HOSTED_TOO)
class ErrorTest extends PromiseFixture {
    static Stream<Throwable> errors() {
        return Stream.concat(
                Stream.of(new IOException(), new AssertionError(), new CompletionException(new IOException())),
                errorsThatTryRefuses());
    }

    @SuppressWarnings("removal") // Vavr still treats ThreadDeath specially.
    static Stream<Throwable> errorsThatTryRefuses() {
        return Stream.of(new InterruptedException(), new StackOverflowError(), new LinkageError(), new ThreadDeath());
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Lets a Callable throw any Throwable.
    private static <T, X extends Throwable> T raise(Throwable error) throws X {
        throw (X) error;
    }

    @ParameterizedTest
    @MethodSource("errors")
    void e1_whateverUserCodeThrowsRejectsWithThatObject(Throwable error) {
        inBody(() -> {
            Promise<Integer> good = Promise.resolve(1);
            Promise<Integer> bad = Promise.reject(boom);
            Work<Integer> work = () -> raise(error);
            List<Supplier<Promise<?>>> throwers = List.of(
                    () -> Promise.create(resolver -> raise(error)),
                    () -> Promise.startOn(test.loop(), () -> raise(error)),
                    () -> good.map(value -> raise(error)),
                    () -> good.then(value -> raise(error)),
                    () -> good.tap(value -> raise(error)),
                    () -> good.thenAccept(value -> raise(error)),
                    () -> good.andFinally(work),
                    () -> good.finallyThen(() -> raise(error)),
                    () -> bad.catchError(cause -> raise(error)),
                    () -> bad.catchThen(cause -> raise(error)),
                    () -> bad.catchAccept(cause -> raise(error)),
                    () -> bad.tapError(cause -> raise(error)),
                    () -> async(work),
                    () -> Promise.blocking(work),
                    () -> Promise.compute(work),
                    () -> Promise.<Integer>compute(0, 100, (from, to) -> raise(error), Integer::sum),
                    () -> Promise.<Integer>compute(0, 100_000, (from, to) -> 1, (a, b) -> raise(error)));
            for (int i = 0; i < throwers.size(); i++) {
                Promise<?> promise = throwers.get(i).get();
                assertThat(errorOf(promise)).as("thrower %d", i).isSameAs(error);
                await(promise.catchAccept(log::add));
            }
            assertThat(log).hasSameSizeAs(throwers).containsOnly(error);
        });
    }

    @ParameterizedTest
    @MethodSource("errorsThatTryRefuses")
    void e2_whatTryCannotHoldGoesInsideAnExecutionException(Throwable error) {
        inBody(() -> {
            Promise<Object> failed = Promise.reject(error);
            List<Try<Object>> results = List.of(
                    await(failed.settled()),
                    await(Promise.allSettled(List.of(failed))).get(0));
            assertThat(results)
                    .allSatisfy(result -> assertThat(result.getCause())
                            .isInstanceOf(ExecutionException.class)
                            .cause()
                            .isSameAs(error));
            assertThat(Thread.interrupted()).isFalse();
        });
    }

    @Test
    void e1_joinWrapsCheckedErrorsOnly() {
        for (Throwable unchecked : List.of(new IllegalStateException(), new AssertionError())) {
            assertThatThrownBy(Promise.reject(unchecked)::join).isSameAs(unchecked);
        }
        assertThatThrownBy(Promise.reject(boom)::join)
                .isInstanceOf(CompletionException.class)
                .cause()
                .isSameAs(boom);
    }

    @Test
    void e4_aThrowFromOnSettledIsReportedAsItIs() throws Exception {
        test.run(() -> Promise.resolve(1).onSettled((value, error) -> throwBoom()));
        assertThat(test.takeReport()).isSameAs(boom);
    }

    @Test
    void e6_aMistakeFoundLaterRejectsAndNamesTheFault() {
        inBody(() -> {
            assertThat(errorOf(Promise.resolve(1).then(value -> null))).hasMessageContainingAll("null", "map");
            assertThat(errorOf(Promise.reject(boom).catchThen(error -> null))).hasMessageContaining("returned null");
            assertThat(errorOf(Promise.resolve(1).finallyThen(() -> null))).hasMessageContaining("returned null");
            assertThat(errorOf(Promise.startOn(test.loop(), () -> null))).hasMessageContaining("returned null");
            assertThat(errorOf(Promise.mapConcurrent(List.of(1), 1, n -> null))).hasMessageContaining("returned null");
            assertThat(errorOf(Promise.create(resolver -> resolver.follow(resolver.promise()))))
                    .hasMessageContaining("itself");
            assertThat(errorOf(Promise.race(List.of()))).hasMessageContaining("race");
            assertThat(errorOf(Promise.any(List.of()))).hasMessageContaining("any");
        });
    }

    @Test
    void e6_nullArgumentsThrowAtTheCall() {
        Promise<Integer> one = Promise.resolve(1);
        List<Promise<Integer>> withNull = Arrays.asList(one, null);
        Work<Integer> noWork = null;
        List<ThrowingCallable> calls = List.of(
                () -> Promise.reject(null),
                () -> Promise.create(null),
                () -> Promise.sleep(null),
                () -> Promise.startOn(null, () -> one),
                () -> Promise.startOn(test.loop(), null),
                () -> Promise.blocking(noWork),
                () -> Promise.blocking((CheckedRunnable) null),
                () -> Promise.blocking(() -> 1, null),
                () -> Promise.compute(noWork),
                () -> Promise.compute((Problem<Integer>) null),
                () -> Promise.compute(0, 1, null, Integer::sum),
                () -> Promise.compute(0, 1, (from, to) -> 1, null),
                () -> Promise.gather(withNull),
                () -> Promise.gather(one, null),
                () -> Promise.allSettled(withNull),
                () -> Promise.any(withNull),
                () -> Promise.race(withNull),
                () -> Promise.mapConcurrent(List.of(1), 1, null),
                () -> Promise.resolver().reject(null),
                () -> Promise.resolver().follow(null),
                () -> one.then(null),
                () -> one.map(null),
                () -> one.thenAccept(null),
                () -> one.tap(null),
                () -> one.tapError(null),
                () -> one.catchThen(null),
                () -> one.catchThen(null, error -> one),
                () -> one.catchError(null),
                () -> one.catchError(Error.class, null),
                () -> one.catchAccept(null),
                () -> one.andFinally(null),
                () -> one.finallyThen(null),
                () -> one.onSettled(null),
                () -> async(noWork),
                () -> async(null, () -> 1),
                () -> await((Promise<?>) null),
                () -> Async.run(noWork));
        for (int i = 0; i < calls.size(); i++) {
            assertThat(catchThrowable(calls.get(i))).as("call %d", i).isInstanceOf(NullPointerException.class);
        }
    }

    @Test
    void e6_senselessArgumentsThrowAtTheCall() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Promise.mapConcurrent(List.of(1), 0, n -> Promise.resolve(n)))
                .withMessageContaining("limit");
        assertThatIllegalArgumentException().isThrownBy(() -> Promise.compute(5, 4, (from, to) -> 1, Integer::sum));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Problem.range(0, 9, 0, (from, to) -> 1, Integer::sum))
                .withMessageContaining("threshold");
    }
}
