package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The clauses of Promises/A+ that apply in Java, by their numbers there. */
@ParameterizedClass
@EnumSource(PromisesAPlusTest.Timing.class)
@Tag(LoopExtension.HOSTED_TOO)
class PromisesAPlusTest extends PromiseFixture {
    enum Timing {
        BEFORE(Runnable::run),
        RIGHT_AFTER(settle -> EventLoop.current().queueMicrotask(settle)),
        LONG_AFTER(settle -> EventLoop.current().setTimeout(ofMillis(5), settle));

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold no state.
        final Executor schedule;

        Timing(Executor schedule) {
            this.schedule = schedule;
        }
    }

    @Parameter
    Timing timing;

    private <T> Promise<T> settledBy(Consumer<Resolver<T>> settle) {
        return Promise.create(resolver -> timing.schedule.execute(() -> settle.accept(resolver)));
    }

    private <T> Promise<T> fulfilled(T value) {
        return settledBy(resolver -> resolver.resolve(value));
    }

    private Promise<String> rejected() {
        return settledBy(resolver -> resolver.reject(boom));
    }

    @Test
    void clause2_1_2_aFulfilledPromiseNeverChanges() {
        inBody(() -> {
            Promise<String> promise = settledBy(resolver -> {
                resolver.resolve("first");
                resolver.reject(boom);
                resolver.resolve("second");
            });
            await(promise.tap(log::add).catchAccept(log::add));
            assertThat(log).containsExactly("first");
            assertThat(promise.resultNow()).isEqualTo("first");
        });
    }

    @Test
    void clause2_1_3_aRejectedPromiseNeverChanges() {
        inBody(() -> {
            Promise<String> promise = settledBy(resolver -> {
                resolver.reject(boom);
                resolver.resolve("late");
                resolver.reject(new IOException("late"));
            });
            await(promise.tap(log::add).catchAccept(log::add));
            assertThat(log).containsExactly(boom);
            assertThat(promise.exceptionNow()).isSameAs(boom);
        });
    }

    @Test
    void clause2_2_2_to_2_2_4_aHandlerRunsOnceAfterSettlingAndOnAnEmptyStack() {
        inBody(() -> {
            Promise<String> promise = settledBy(resolver -> {
                resolver.resolve("value");
                log.add("settled");
            });
            promise.thenAccept(log::add);
            log.add("registered");
            await(Promise.sleep(ofMillis(10)));
            assertThat(log)
                    .containsExactlyInAnyOrder("settled", "registered", "value")
                    .endsWith("value");
        });
    }

    @Test
    void clause2_2_6_handlersRunInOrderEvenIfOneThrowsOrAddsAnother() {
        inBody(() -> {
            Promise<String> promise = fulfilled("value");
            promise.thenAccept(value -> {
                promise.thenAccept(again -> log.add(4));
                log.add(1);
            });
            Promise<Object> throwing = promise.tap(value -> log.add(2)).map(value -> throwBoom());
            promise.thenAccept(value -> log.add(3));
            assertThat(errorOf(throwing)).isSameAs(boom);
            assertThat(log).containsExactly(1, 2, 3, 4);
        });
    }

    @Test
    void clause2_2_6_catchHandlersRunInOrderAndBranchIndependently() {
        inBody(() -> {
            Promise<String> promise = rejected();
            Promise<String> first = promise.catchError(error -> "a" + log.add(1));
            Promise<String> second = promise.tapError(error -> log.add(2));
            Promise<Void> third = promise.catchAccept(error -> log.add(3));
            await(third);
            assertThat(log).containsExactly(1, 2, 3);
            assertThat(await(first)).isEqualTo("atrue");
            assertThat(errorOf(second)).isSameAs(boom);
        });
    }

    @Test
    void clause2_2_7_2_aThrowFromEitherHandlerRejects() {
        Error other = new AssertionError("other");
        inBody(() -> {
            assertThat(errorOf(fulfilled(1).then(value -> throwBoom()))).isSameAs(boom);
            assertThat(errorOf(rejected().catchThen(error -> {
                        throw other;
                    })))
                    .isSameAs(other);
        });
    }

    @Test
    void clause2_2_7_3_and_4_anOutcomeWithoutAHandlerPassesThrough() {
        Object value = new Object();
        inBody(() -> {
            assertThat(await(fulfilled(value).catchError(log::add))).isSameAs(value);
            assertThat(errorOf(rejected().map(log::add))).isSameAs(boom);
            assertThat(log).isEmpty();
        });
    }

    @Test
    void clause2_3_1_aPromiseReturnedByItsOwnHandlerRejects() {
        inBody(() -> {
            List<Promise<String>> own = new ArrayList<>();
            own.add(fulfilled(1).then(value -> own.get(0)));
            own.add(rejected().catchThen(error -> own.get(1)));
            assertThat(await(Promise.allSettled(own)))
                    .allSatisfy(result -> assertThat(result.getCause()).hasMessageContaining("itself"));
        });
    }

    @ParameterizedTest
    @EnumSource
    void clause2_3_2_aReturnedPromiseIsAdopted(Timing inner) {
        inBody(() -> {
            Promise<String> good = fulfilled(1)
                    .then(value -> Promise.<String>create(r -> inner.schedule.execute(() -> r.resolve("inner"))));
            assertThat(await(good)).isEqualTo("inner");
            Error other = new AssertionError("other");
            Promise<String> bad = rejected()
                    .catchThen(error -> Promise.<String>create(r -> inner.schedule.execute(() -> r.reject(other))));
            assertThat(errorOf(bad)).isSameAs(other);
        });
    }

    @Test
    void clause2_3_2_1_adoptingAPendingPromiseStaysPending() {
        inBody(() -> {
            Promise<Object> outer =
                    fulfilled(1).then(value -> Promise.resolver().promise());
            await(Promise.sleep(ofMillis(10)));
            assertThat(outer.state()).isEqualTo(Promise.State.PENDING);
        });
    }

    @Test
    void clause2_3_4_anyOtherResultIsTheValue() {
        inBody(() -> {
            for (Object result : Arrays.asList(null, false, 0, boom, Promise.resolve(1))) {
                assertThat(await(fulfilled(1).<Object>map(value -> result))).isSameAs(result);
            }
        });
    }
}
