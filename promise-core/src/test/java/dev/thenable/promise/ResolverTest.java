package dev.thenable.promise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ResolverTest extends PromiseFixture {
    private final Resolver<String> resolver = Promise.resolver();
    private final Promise<String> promise = resolver.promise();

    @Test
    void theFirstCallWinsAndLateOnesReturnFalse() {
        assertThat(resolver.complete("first", null)).isTrue();
        assertThat(List.of(
                        resolver.resolve("late"),
                        resolver.reject(boom),
                        resolver.complete("late", boom),
                        resolver.follow(Promise.resolve("late"))))
                .containsOnly(false);
        assertThat(promise.resultNow()).isEqualTo("first");
    }

    @Test
    void anErrorBeatsAValue() {
        resolver.complete("value", boom);
        assertThat(errorOf(promise)).isSameAs(boom);
    }

    @Test
    void followingUsesUpTheResolverWhileThePromiseIsStillPending() {
        Resolver<String> leader = Promise.resolver();
        assertThat(resolver.follow(leader.promise())).isTrue();
        assertThat(List.of(resolver.resolve("late"), resolver.reject(boom), resolver.follow(Promise.resolve("late"))))
                .containsOnly(false);
        assertThat(promise.state()).isEqualTo(Promise.State.PENDING);
        leader.resolve("led");
        assertThat(promise.join()).isEqualTo("led");
    }

    @Test
    void e4_aThrowFromCreateRejectsOrIsReportedIfItCameSecond() {
        inBody(() -> {
            Promise<String> calledBack = Promise.create(r -> {
                r.resolve("early");
                throw boom;
            });
            assertThat(calledBack.resultNow()).isEqualTo("early");
            assertThat(errorOf(Promise.create(r -> throwBoom()))).isSameAs(boom);
        });
        assertThat(test.takeReports()).containsExactly(boom);
    }

    @Test
    void stateAndTheNowMethodsShowOnlyTheOutcomeThereIs() {
        Promise<Void> fulfilled = Promise.resolve();
        Promise<Void> rejected = Promise.reject(boom);
        assertThat(errorOf(rejected)).isSameAs(boom);

        assertThat(List.of(promise.state(), fulfilled.state(), rejected.state()))
                .containsExactly(Promise.State.PENDING, Promise.State.FULFILLED, Promise.State.REJECTED);
        assertThat(fulfilled.resultNow()).isNull();
        assertThat(rejected.exceptionNow()).isSameAs(boom);
        assertThat(Stream.<ThrowingCallable>of(
                        promise::resultNow, promise::exceptionNow, fulfilled::exceptionNow, rejected::resultNow))
                .allSatisfy(call -> assertThatIllegalStateException().isThrownBy(call));
    }

    @Test
    void anExceptionCanBeAValue() {
        Promise<IOException> holder = Promise.resolve(boom);
        assertThat(holder.state()).isEqualTo(Promise.State.FULFILLED);
        assertThat(holder.join()).isSameAs(boom);
    }
}
