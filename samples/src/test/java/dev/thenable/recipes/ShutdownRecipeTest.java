package dev.thenable.recipes;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShutdownRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final CompletableFuture<String> foreign = new CompletableFuture<>();

    static <T> Promise<T> held(Promise<T> chain) {
        Handle hold = EventLoop.current().hold();
        return chain.andFinally(hold::cancel);
    }

    private Promise<Integer> chain() {
        return Promise.from(foreign).map(String::length);
    }

    @Test
    void l2_aChainThatOnlyWaitsOnAForeignFutureIsNotWaitedFor() throws Exception {
        Promise<Integer> length = test.call(this::chain);
        assertThat(test.loop().closeGracefully(ofSeconds(30))).isTrue();
        foreign.complete("four");
        assertThatThrownBy(length::join).isInstanceOf(CancellationException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hold", "timeout", "body"})
    void l1_theLoopSeesItThroughA(String means) throws Exception {
        test.call(() -> switch (means) {
            case "hold" -> held(chain());
            case "timeout" -> chain().timeout(ofHours(1));
            default -> async(() -> await(chain()));
        });
        assertThat(test.loop().closeGracefully(ofMillis(50))).isFalse();
    }

    @Test
    void l1_theHoldEndsWithItsChain() throws Exception {
        Promise<Integer> length = test.call(() -> held(chain()));
        foreign.complete("four");
        assertThat(test.loop().closeGracefully(ofSeconds(30))).isTrue();
        assertThat(length.resultNow()).isEqualTo(4);
    }
}
