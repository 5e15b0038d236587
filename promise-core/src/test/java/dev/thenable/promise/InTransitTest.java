package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.FullClose;
import dev.thenable.testing.LoopExtension;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A value that is handed over is received or given back, exactly once, whatever lies between. */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class InTransitTest extends CancellationFixture {
    private final List<String> dropped = new CopyOnWriteArrayList<>();

    @SuppressWarnings("ImmutableEnumChecker") // the lambdas capture nothing
    enum Route {
        TIMEOUT(value -> value.timeout(ofHours(1))),
        NAMED(value -> value.named("value")),
        RACE(value -> Promise.race(never(), value)),
        SELECT(value -> Promise.select(never(), value)),
        ANY(value -> Promise.any(never(), value)),
        GATHER(value -> Promise.gather(List.of(value, Promise.resolve("other")))),
        GATHER_MAP(value -> Promise.gather(Map.of(1, value))),
        ALL_SETTLED(value -> Promise.allSettled(List.of(value))),
        SETTLED(Promise::settled),
        AND_FINALLY(value -> value.andFinally(() -> {})),
        FINALLY_THEN(value -> value.finallyThen(Promise::resolve)),
        CATCH(value -> value.catchError(error -> "none")),
        FOLLOW(value -> Promise.<String>create(resolver -> resolver.follow(value))),
        SEVERAL(value -> Promise.race(never(), value).timeout(ofHours(1)).named("far"));

        final Function<Promise<String>, Promise<?>> from;

        Route(Function<Promise<String>, Promise<?>> from) {
            this.from = from;
        }
    }

    private static Promise<String> never() {
        return Promise.<String>resolver().promise();
    }

    private Promise<String> ready(String value) {
        return Promise.create(resolver -> resolver.handOver(value, dropped::add));
    }

    @ParameterizedTest
    @EnumSource
    void c5_aCancelAtAnyTickLeavesTheValueReceivedOrDropped(Route route) {
        inBody(() -> {
            for (int ticks = -1; ticks < 8; ticks++) {
                log.clear();
                dropped.clear();
                Resolver<String> producer = Promise.resolver();
                Promise<Void> consumer = route.from.apply(producer.promise()).thenAccept(log::add);
                runQueued();
                if (ticks < 0) {
                    consumer.cancel();
                }
                assertThat(producer.handOver("value", dropped::add)).isEqualTo(ticks >= 0);
                for (int tick = 0; tick < ticks; tick++) {
                    await(Promise.resolve());
                }
                boolean cancelled = consumer.cancel() || ticks < 0;
                assertThat(dropped)
                        .as("as cancel() returns, after %d ticks", ticks)
                        .hasSize(cancelled ? 1 : 0);
                runQueued();
                assertThat(dropped).hasSize(cancelled ? 1 : 0);
                assertThat(log).hasSize(cancelled ? 0 : 1);
            }
            assertThat(log).singleElement().asString().contains("value");
        });
    }

    @ParameterizedTest
    @EnumSource
    void c5_a3_anAwaitThatBeginsWhileTheCancelIsDueGivesTheValueBack(Route route) {
        inBody(() -> {
            Resolver<String> first = Promise.resolver();
            Promise<Void> body = async(() -> {
                await(first.promise());
                log.add(await(route.from.apply(ready("value"))));
            });
            first.resolve("first");
            body.cancel();
            runQueued();
            assertThat(log).isEmpty();
            assertThat(dropped).containsExactly("value");
        });
    }

    @Test
    void c5_losersGiveTheirValuesBackBeforeTheWinnerIsSeen() {
        inBody(() -> {
            assertThat(await(Promise.select(ready("a"), ready("b")))).isEqualTo("a");
            assertThat(dropped).containsExactly("b");

            Resolver<String> late = Promise.resolver();
            assertThat(await(Promise.race(late.promise(), ready("c")))).isEqualTo("c");
            assertThat(late.handOver("d", dropped::add)).isFalse();
            assertThat(dropped).containsExactly("b", "d");
            assertThat(errorOf(late.promise()))
                    .isInstanceOf(CancellationException.class)
                    .hasMessageContainingAll("one consumer", "shield()");
        });
    }

    @Test
    void c5_aLoserThatIsAwaitedAgainOrShieldedKeepsItsValue() {
        inBody(() -> {
            Resolver<String> again = Promise.resolver();
            await(Promise.race(again.promise(), after(1, "tick")));
            Promise<String> secondRound = Promise.race(again.promise(), never());
            again.handOver("a", dropped::add);
            assertThat(await(secondRound)).isEqualTo("a");

            Resolver<String> shared = Promise.resolver();
            Promise<String> shield = shared.promise().shield();
            await(Promise.race(shield, after(1, "tick")));
            shared.handOver("b", dropped::add);
            assertThat(await(shield)).isEqualTo("b");
            assertThat(dropped).isEmpty();
        });
    }

    @Test
    void c5_oneConsumersCancelTakesNothingFromAnother() {
        inBody(() -> {
            Promise<String> connection = ready("connection");
            Promise<Integer> hasty = connection.map(String::length);
            Promise<Integer> patient = connection.map(String::length);
            hasty.cancel();
            assertThat(await(patient)).isEqualTo(10);
            connection.map(String::length).cancel();
            assertThat(dropped).isEmpty();
        });
    }

    @Test
    void c5_aFailureGivesBackWhatHadComeAndWhatComesLater() {
        inBody(() -> {
            Resolver<String> late = Promise.resolver();
            assertThat(errorOf(Promise.gather(List.of(ready("a"), ready("b"), failAfter(1, boom), late.promise()))))
                    .isSameAs(boom);
            late.handOver("c", dropped::add);
            assertThat(errorOf(Promise.mapConcurrent(List.of(1, 2), 2, i -> i == 1 ? ready("d") : failAfter(1, boom))))
                    .isSameAs(boom);
            assertThat(errorOf(ready("e").andFinally(this::throwBoom))).isSameAs(boom);
            assertThat(dropped).containsExactly("b", "a", "c", "d", "e");
        });
    }

    @Test
    void c5_aValueThatIsDroppedOnAnotherLoopGoesBackOnItsProducers() throws Exception {
        EventLoop other = test.newLoop(EventLoop.builder());
        var onProducersLoop = new CompletableFuture<Boolean>();
        Promise<String> value = test.call(() -> Promise.create(resolver -> resolver.handOver(
                "value", lost -> onProducersLoop.complete(test.loop().inLoop()))));
        other.execute(() -> value.map(String::length).cancel());
        assertThat(onProducersLoop.join()).isTrue();
    }

    @Test
    void c5_l2_aValueForALoopThatHasClosedIsDropped() throws Exception {
        Resolver<String> producer = Promise.resolver();
        test.run(() -> producer.promise().thenAccept(log::add));
        FullClose.closeFully(test.loop());
        producer.handOver("value", dropped::add);
        eventually().untilAsserted(() -> assertThat(dropped).containsExactly("value"));
        assertThat(log).isEmpty();
    }

    @Test
    void c5_e4_whatIfDroppedThrowsIsReported() throws Exception {
        test.run(() -> Promise.<String>create(resolver -> resolver.handOver("value", lost -> throwBoom()))
                .map(String::length)
                .cancel());
        assertThat(test.takeReports()).containsExactly(boom);
    }
}
