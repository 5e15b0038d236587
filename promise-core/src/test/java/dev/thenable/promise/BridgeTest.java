package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.vavr.control.Try;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BridgeTest extends PromiseFixture {
    @Test
    void e1_aStagesOutcomeArrivesWithoutItsWrapper() {
        CompletableFuture<String> failed = CompletableFuture.failedFuture(boom);

        assertThat(Promise.from(CompletableFuture.completedStage("value")).join())
                .isEqualTo("value");
        assertThat(errorOf(Promise.from(failed))).isSameAs(boom);
        assertThat(errorOf(Promise.from(failed.thenApply(String::strip)))).isSameAs(boom);
    }

    @Test
    void c3_aTimeoutCancelsAForeignFutureWithInterruptUnlessShielded() {
        var future = new CompletableFuture<String>() {
            @Override
            public boolean cancel(boolean interrupt) {
                log.add(interrupt);
                return super.cancel(interrupt);
            }
        };
        inBody(() -> {
            errorOf(Promise.from(future.minimalCompletionStage()).timeout(ofMillis(1)));
            Promise<String> shielded = Promise.from(future).shield();
            errorOf(shielded.timeout(ofMillis(1)));
            assertThat(log).isEmpty();

            errorOf(Promise.from(future).timeout(ofMillis(1)));

            assertThat(log).containsExactly(true);
            assertThat(errorOf(shielded)).isInstanceOf(CancellationException.class);
        });
    }

    @Test
    void e1_aFutureGetsTheVeryErrorWhetherItComesEarlyOrLate() {
        inBody(() -> {
            CompletableFuture<String> early = Promise.<String>reject(boom).toCompletableFuture();
            CompletableFuture<String> late =
                    PromiseFixture.<String>failAfter(1, boom).toCompletableFuture();
            assertThat(early).isDone();

            assertThat(errorOf(Promise.from(early))).isSameAs(boom);
            assertThat(errorOf(Promise.from(late))).isSameAs(boom);
            assertThat(await(Promise.from(after(1, "value").toCompletableFuture())))
                    .isEqualTo("value");
        });
    }

    @Test
    void c2_aFutureIsOneConsumerAmongOthers() {
        inBody(() -> {
            Promise<String> work = after(100, "value");
            CompletableFuture<String> first = work.toCompletableFuture();
            CompletableFuture<String> second = work.toCompletableFuture();

            first.cancel(false);
            assertThat(work.state()).isEqualTo(Promise.State.PENDING);
            second.completeExceptionally(new TimeoutException()); // as orTimeout does
            assertThat(work.state()).isEqualTo(Promise.State.CANCELLED);

            assertThat(work.toCompletableFuture()).isCancelled();
        });
    }

    @Test
    void vavrOutcomesCrossBothWays() {
        assertThat(Promise.from(Try.success(1)).join()).isOne();
        assertThat(errorOf(Promise.from(Try.failure(boom)))).isSameAs(boom);
        assertThat(Promise.from(io.vavr.concurrent.Future.of(() -> 1)).join()).isOne();
        assertThat(errorOf(Promise.from(failAfter(1, boom).toVavrFuture()))).isSameAs(boom);
        var fatal = new InterruptedException();
        assertThat(Promise.reject(fatal).toVavrFuture().getCause().get())
                .isInstanceOf(ExecutionException.class)
                .cause()
                .isSameAs(fatal);
    }

    @Test
    void c3_vavrCancellationCrossesBothWays() {
        io.vavr.concurrent.Future<String> future =
                io.vavr.concurrent.Promise.<String>make().future();
        Promise<?> work = Promise.sleep(ofHours(1));

        Promise.from(future).cancel();
        work.toVavrFuture().cancel();

        eventually().until(() -> future.isCancelled() && work.state() == Promise.State.CANCELLED);
    }

    @Test
    void aCompletionHandlerSettlesThePromise(@TempDir Path dir) throws Exception {
        var channel = AsynchronousFileChannel.open(Files.writeString(dir.resolve("file"), "four"));
        Supplier<Promise<Integer>> read = () ->
                Promise.create(resolver -> channel.read(ByteBuffer.allocate(9), 0, null, resolver.completionHandler()));

        assertThat(read.get().join()).isEqualTo(4);
        channel.close();
        assertThat(errorOf(read.get())).isInstanceOf(ClosedChannelException.class);
    }
}
