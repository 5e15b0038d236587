package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code await} of a {@link CompletionStage}. */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class AwaitStageTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final CompletableFuture<String> future = new CompletableFuture<>();
    private final CompletableFuture<Boolean> cleanedUp = new CompletableFuture<>();

    /** Returns once the body is suspended. */
    private Promise<String> bodyAwaiting(CompletionStage<String> stage) {
        Promise<String> body = async(test.loop(), () -> {
            try {
                return "got " + await(stage) + " on the loop: " + test.loop().inLoop();
            } finally {
                cleanedUp.complete(true);
            }
        });
        eventually().until(() -> test.loop().stats().suspendedBodies() == 1);
        return body;
    }

    @Test
    void theBodyGoesOnWithTheValueOnItsOwnLoop() {
        Promise<String> body = bodyAwaiting(future.minimalCompletionStage());

        future.complete("it");

        assertThat(body.join()).isEqualTo("got it on the loop: true");
    }

    @Test
    void completedStagesAndNullWorkWithinAnExpression() {
        Promise<String> body = async(
                test.loop(),
                () -> await(CompletableFuture.completedFuture(2)) * await(CompletableFuture.supplyAsync(() -> 21L))
                        + " " + await(CompletableFuture.<String>completedStage(null)));

        assertThat(body.join()).isEqualTo("42 null");
    }

    @Test
    void e1_theErrorIsThrownWithNoWrapperAndShowsTheAwait() {
        var boom = new IOException("boom");
        var outcome = bodyAwaiting(future.thenApply(String::trim)).settled();

        future.completeExceptionally(boom);

        assertThat(outcome.join().getCause()).isSameAs(boom).hasStackTraceContaining("lambda$bodyAwaiting$");
    }

    @Test
    void aCancelledFutureThrowsInTheBody() {
        var outcome = bodyAwaiting(future).settled();

        future.cancel(true);

        assertThat(outcome.join().getCause()).isInstanceOf(CancellationException.class);
        assertThat(cleanedUp).isDone();
    }

    @Test
    void c2_cancellingTheBodyCancelsAFutureThatNothingElseWaitsOn() {
        bodyAwaiting(future).cancel();

        eventually().until(() -> cleanedUp.isDone() && future.isCancelled());
    }

    @Test
    void c2_aTimeoutLeavesAFutureThatHasAnotherDependent() {
        CompletableFuture<Integer> length = future.thenApply(String::length);

        var outcome = bodyAwaiting(future).timeout(ofMillis(1)).settled();

        assertThat(outcome.join().getCause()).isInstanceOf(TimeoutException.class);
        eventually().until(cleanedUp::isDone);
        future.complete("four");
        assertThat(length).isCompletedWithValue(4);
    }

    @Test
    void l1_closingTheLoopEndsTheWait() {
        Promise<String> body = bodyAwaiting(future);

        test.loop().close();

        eventually().until(() -> cleanedUp.isDone() && future.isCancelled());
        assertThat(body.state()).isEqualTo(Promise.State.CANCELLED);
    }

    @Test
    void a2_offAnyLoopItBlocks() throws Exception {
        assertThat(await(CompletableFuture.supplyAsync(() -> "it"))).isEqualTo("it");
    }
}
