package dev.thenable.races;

import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A consumer that withdraws, against others that come and go. */
class WithdrawTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void c2_aSourceIsNotCancelledUnderAConsumerThatHasJustAttached() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            var hookRuns = new AtomicInteger();
            Resolver<String> resolver = Promise.resolver();
            resolver.onCancel(hookRuns::incrementAndGet);
            Promise<String> source = resolver.promise();
            Promise<String> leaving = source.map(value -> value);

            var cancelled = stage.start(leaving::cancel);
            Promise<String> coming = source.map(value -> value);
            boolean cameInTime = source.state() == Promise.State.PENDING;

            assertThat(cancelled.get()).isTrue();
            assertThat(resolver.resolve("value")).isEqualTo(cameInTime);
            assertThat(endOf(coming)).isEqualTo(cameInTime ? "value" : CANCELLED);
            assertThat(stage.finish()).isEmpty();
            assertThat(hookRuns).hasValue(cameInTime ? 0 : 1);
            return source.state();
        });
    }

    @Test
    void c2_aPromiseCancelledAsItStartsToFollowWithdraws() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            var hookRuns = new AtomicInteger();
            Promise<String> inner = Promise.create(resolver -> resolver.onCancel(hookRuns::incrementAndGet));
            Resolver<String> outer = Promise.resolver();

            var cancelled = stage.start(outer.promise()::cancel);
            boolean followed = outer.follow(inner);

            assertThat(cancelled.get()).isTrue();
            assertThat(stage.finish()).isEmpty();
            assertThat(hookRuns).hasValue(followed ? 1 : 0);
            return inner.state();
        });
    }

    @Test
    void c2_aStepCancelledAsItsHandlerRunsWithdrawsFromWhatThatReturns() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            var hookRuns = new AtomicInteger();
            var handlerRuns = new AtomicInteger();
            Resolver<String> source = Promise.resolver();
            Promise<String> step = source.promise().then(value -> {
                handlerRuns.incrementAndGet();
                return Promise.create(inner -> inner.onCancel(hookRuns::incrementAndGet));
            });

            var cancelled = stage.start(step::cancel);
            source.resolve("value");

            assertThat(cancelled.get()).isTrue();
            assertThat(stage.finish()).isEmpty();
            assertThat(hookRuns).hasValue(handlerRuns.get());
            return "handler runs: " + handlerRuns;
        });
    }

    @Test
    void c2_e3_aShieldThatOneLeavesAsAnotherComesStillGivesItsError() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Resolver<String> resolver = Promise.resolver();
            resolver.onCancel(() -> {});
            Promise<String> shield = resolver.promise().shield();
            Promise<String> leaving = shield.catchError(error -> "caught");

            var cancelled = stage.start(leaving::cancel);
            var rejected = stage.start(() -> resolver.reject(new IOException()));

            assertThat(endOf(shield.map(value -> value))).isEqualTo("IOException");
            assertThat(rejected.get()).isTrue();
            assertThat(stage.finish()).isEmpty();
            return cancelled.get() ? "left" : "stayed";
        });
    }

    @Test
    void c2_aFutureIsCancelledWhenItsLastTwoCallersLeaveAtOnce() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            var future = new CompletableFuture<String>();
            Promise<String> first = Promise.from(future);
            Promise<String> second = Promise.from(future);

            stage.start(first::cancel);
            second.cancel();

            assertThat(stage.finish()).isEmpty();
            assertThat(future).isCancelled();
            return CANCELLED;
        });
    }

    @Test
    void c2_e3_aFutureThatFailsAsOneCallerLeavesGivesItsErrorToTheOther() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            var future = new CompletableFuture<String>();
            Promise<String> leaving = Promise.from(future);
            Promise<String> staying = Promise.from(future);

            var failed = stage.start(() -> future.completeExceptionally(new IOException()));
            var cancelled = stage.start(leaving::cancel);

            assertThat(endOf(staying)).isEqualTo("IOException");
            assertThat(failed.get()).isTrue();
            assertThat(stage.finish()).isEmpty();
            return cancelled.get() ? "left" : "stayed";
        });
    }
}
