package dev.thenable.threadless;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Async.runScope;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncStream;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Where a threadless body may wait. */
@Threadless
class WaitingTest extends ThreadlessFixture {
    private static void assertRefused(Promise<?> body, String call) {
        assertThatThrownBy(body::join)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll(call, "threadless", "return async(...)", "method reference")
                .hasStackTraceContaining("Elsewhere.java");
    }

    @Test
    void w3_awaitThroughAnotherFileThrowsEvenForASettledPromise() {
        assertRefused(async(test.loop(), () -> Elsewhere.awaitIt(Promise.resolve(1))), "await()");
    }

    @Test
    void w3_joinThroughAnotherFileThrowsAfterAResumptionToo() {
        assertRefused(
                async(test.loop(), () -> {
                    await(pause());
                    Elsewhere.joinIt(gate.promise());
                }),
                "join()");
    }

    @Test
    void w3_emitThroughAnotherFileThrowsAndDeliversNothing() {
        Promise<?> reading = Promise.startOn(
                test.loop(),
                () -> AsyncStream.<Integer>generate(out -> Elsewhere.emitOne(out))
                        .forEach(log::add));

        assertThatThrownBy(reading::join)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("emit()", "threadless", "return its items as an AsyncStream")
                .hasStackTraceContaining("Elsewhere.java");
        assertThat(log).isEmpty();
    }

    @Test
    void w3_awaitEachThroughAnotherFileThrows() {
        assertRefused(
                async(test.loop(), () -> Elsewhere.readAll(AsyncStream.from(List.of(1)), log)),
                "was reached through a call");
        assertThat(log).isEmpty();
    }

    @Test
    void w3_runThroughAnotherFileThrowsBeforeItStartsAnything() {
        assertRefused(async(test.loop(), () -> Elsewhere.runProgram(log)), "Async.run()");
        assertThat(log).isEmpty();
    }

    @Test
    void w3_aBodyThatCaughtTheRefusalMayStillAwaitThatPromise() {
        Promise<String> body = async(test.loop(), () -> {
            Promise<String> later = pause().map(slept -> "value");
            try {
                return Elsewhere.awaitIt(later);
            } catch (IllegalStateException refused) {
                return "refused, then " + await(later);
            }
        });

        assertThat(body.join()).isEqualTo("refused, then value");
    }

    private int waitAtDepth() throws Exception {
        return Elsewhere.awaitIt(pause().map(slept -> 7));
    }

    @Test
    void w3_aMethodReferenceKeepsItsThreadAndWaitsAtAnyDepth() {
        assertThat(async(test.loop(), () -> await(async(this::waitAtDepth))).join())
                .isEqualTo(7);
    }

    private static Promise<String> missing() {
        return null;
    }

    private static void assertThrownAt(Throwable thrown, Object line) {
        assertThat(thrown).isInstanceOf(NullPointerException.class);
        assertThat(Stream.of(thrown.getStackTrace()).filter(frame -> "WaitingTest.java".equals(frame.getFileName())))
                .first()
                .extracting(StackTraceElement::getLineNumber)
                .isEqualTo(line);
    }

    @Test
    void w2_awaitOfNullThrowsAtItsLineInsideItsTry() {
        Promise<Throwable> caught = async(test.loop(), () -> {
            await(pause());
            try {
                log.add(thisLine() + 1);
                await(missing());
                return boom;
            } catch (NullPointerException thrown) {
                await(pause());
                return thrown;
            }
        });

        assertThrownAt(caught.join(), log.get(0));
        assertThat(caught.join()).hasMessageContaining("promise");
    }

    @Test
    void w2_joinOfNullThrowsAtItsLineInsideItsTry() {
        Promise<Throwable> caught = async(test.loop(), () -> {
            try {
                log.add(thisLine() + 1);
                missing().join();
                return boom;
            } catch (NullPointerException thrown) {
                return thrown;
            }
        });

        assertThrownAt(caught.join(), log.get(0));
    }

    @Test
    void w2_runWaitsForAPromiseThatMainReturnsAndItsErrorCounts() throws Exception {
        Promise<String> returned = Async.<Promise<String>>run(() -> {
            await(pause());
            log.add(Thread.currentThread());
            return pause().tap(slept -> log.add(Thread.currentThread())).map(slept -> "late");
        });

        assertThat(returned.resultNow()).isEqualTo("late");
        assertThat(log.get(0)).as("main's thread").isSameAs(log.get(1));
        assertThatThrownBy(() -> Async.run(() -> {
                    await(pause());
                    return pause().then(slept -> Promise.reject(boom));
                }))
                .isSameAs(boom);
    }

    @Test
    void w2_aScopeOwnsAPromiseThatAChildReturnsAfterItHasSuspended() throws Exception {
        Promise<Void> scope = test.call(() -> runScope(tasks -> tasks.fork(() -> {
            await(Promise.resolve());
            return gate.promise();
        })));
        assertThat(suspendedBodies()).isZero();
        assertThat(scope.state()).isEqualTo(Promise.State.PENDING);

        gate.reject(boom);

        assertThatThrownBy(() -> await(scope)).isSameAs(boom);
    }
}
