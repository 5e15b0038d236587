package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.LoopExtension;
import io.vavr.control.Try;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(LoopExtension.HOSTED_TOO)
class ChainingTest extends PromiseFixture {
    private Promise<String> failed() {
        return Promise.reject(boom);
    }

    @Test
    void eachStepGetsTheValueOfTheOneBefore() {
        inBody(() -> {
            Promise<Void> end = Promise.resolve(2)
                    .map(n -> n * 10)
                    .tap(log::add)
                    .then(n -> after(5, n + 1))
                    .thenAccept(log::add);
            assertThat(await(end)).isNull();
            assertThat(log).containsExactly(20, 21);
        });
    }

    @Test
    void anErrorSkipsValueHandlersUntilItIsCaught() {
        inBody(() -> {
            Promise<String> end = failed().map(value -> "mapped")
                    .then(value -> Promise.resolve("chained"))
                    .tap(log::add)
                    .tapError(log::add)
                    .catchThen(error -> after(5, error.getMessage()));
            assertThat(await(end)).isEqualTo("boom");
            assertThat(log).containsExactly(boom);
        });
    }

    @Test
    void aValueSkipsErrorHandlers() {
        inBody(() -> {
            Promise<String> end = Promise.resolve("value")
                    .tapError(log::add)
                    .catchError(error -> "caught")
                    .catchThen(error -> Promise.resolve("caught"));
            assertThat(await(end)).isEqualTo("value");
            assertThat(await(end.catchAccept(log::add))).isNull();
            assertThat(log).isEmpty();
        });
    }

    @Test
    void aTypedCatchTakesItsTypeAndSubtypesOnly() {
        inBody(() -> {
            assertThat(await(failed().catchError(RuntimeException.class, error -> "wrong")
                            .catchThen(IOException.class, error -> Promise.resolve("exact"))))
                    .isEqualTo("exact");
            assertThat(await(failed().catchThen(Error.class, error -> Promise.resolve("wrong"))
                            .catchError(Exception.class, error -> "subtype")))
                    .isEqualTo("subtype");
        });
    }

    @Test
    void cleanupRunsOnBothOutcomesAndPassesThemOn() {
        inBody(() -> {
            assertThat(await(Promise.resolve("value")
                            .andFinally(() -> log.add(1))
                            .finallyThen(() -> after(5, 2).tap(log::add))))
                    .isEqualTo("value");
            assertThat(errorOf(failed().finallyThen(() -> after(5, 3).tap(log::add))
                            .andFinally(() -> log.add(4))))
                    .isSameAs(boom);
            assertThat(log).containsExactly(1, 2, 3, 4);
        });
    }

    @Test
    void failedCleanupReplacesTheOutcome() {
        inBody(() -> {
            for (Promise<?> source : List.of(Promise.resolve(1), Promise.reject(new IOException("first")))) {
                assertThat(errorOf(source.andFinally(this::throwBoom))).isSameAs(boom);
                assertThat(errorOf(source.finallyThen(this::throwBoom))).isSameAs(boom);
                assertThat(errorOf(source.finallyThen(() -> failAfter(5, boom))))
                        .isSameAs(boom);
            }
        });
    }

    @Test
    void tapAndAndFinallyNeverWaitForAPromise() {
        Promise<String> never = Promise.<String>resolver().promise();
        inBody(() -> assertThat(await(
                        Promise.resolve(1).tap(value -> never.map(log::add)).andFinally(() -> never.map(log::add))))
                .isOne());
    }

    @Test
    void settledAndOnSettledShowEitherOutcome() {
        inBody(() -> {
            Promise.resolve("value").onSettled((value, error) -> Collections.addAll(log, value, error));
            failed().onSettled((value, error) -> Collections.addAll(log, value, error));
            assertThat(await(Promise.resolve("value").settled())).isEqualTo(Try.success("value"));
            assertThat(await(failed().settled()).getCause()).isSameAs(boom);
            assertThat(log).containsExactly("value", null, null, boom);
        });
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void o4_sleepsEndByDeadlineAndANegativeOneAtOnce() {
        inBody(() -> {
            long start = nowMillis();
            await(Promise.gather(Stream.of(30, 10, -5)
                    .map(millis -> Promise.sleep(ofMillis(millis)).thenAccept(slept -> log.add(nowMillis() - start)))
                    .toList()));
            assertThat(log).containsExactly(0L, 10L, 30L);
        });
    }
}
