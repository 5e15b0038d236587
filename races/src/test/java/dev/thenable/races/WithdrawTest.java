package dev.thenable.races;

import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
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
}
