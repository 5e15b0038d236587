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
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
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
    void c2_aFutureIsCancelledWhenTheLastOfItsPromisesHasLeft() {
        var future = new CompletableFuture<String>() {
            @Override
            public boolean cancel(boolean interrupt) {
                log.add(interrupt);
                return super.cancel(interrupt);
            }
        };
        inBody(() -> {
            Promise<String> patient = Promise.from(future).timeout(ofMillis(5));
            errorOf(Promise.from(future).timeout(ofMillis(1)));
            assertThat(log).isEmpty();

            assertThat(errorOf(patient)).isInstanceOf(TimeoutException.class);
            assertThat(log).containsExactly(true);
        });
    }

    @Test
    void c2_aFutureWithAShieldADependentOrNoWayToTellIsLeftAlone() {
        List<CompletableFuture<String>> futures =
                Stream.generate(CompletableFuture<String>::new).limit(3).toList();
        inBody(() -> {
            Promise<String> shielded = Promise.from(futures.get(0)).shield();
            errorOf(shielded.timeout(ofMillis(1)));
            errorOf(Promise.from(futures.get(0)).timeout(ofMillis(1)));
            CompletableFuture<String> dependent = futures.get(1).thenApply(String::trim);
            errorOf(Promise.from(futures.get(1)).timeout(ofMillis(1)));
            errorOf(Promise.from(futures.get(2).minimalCompletionStage()).timeout(ofMillis(1)));

            assertThat(futures).allMatch(future -> future.complete("value"));
            assertThat(await(shielded)).isEqualTo("value");
            assertThat(dependent).isCompletedWithValue("value");
        });
    }

    @Test
    void c2_callersThatTimedOutLeaveOneListenerOnASlowFutureAndItsFailureIsReportedOnce() {
        var slow = new CompletableFuture<String>();
        inBody(() -> {
            for (int i = 0; i < 100; i++) {
                errorOf(Promise.from(slow).shield().timeout(ofMillis(1)));
            }
        });
        assertThat(slow.getNumberOfDependents()).isOne();
        slow.completeExceptionally(boom);
        test.loop().close();
        assertThat(test.takeReports()).extracting(Throwable::getCause).containsExactly(boom);
    }

    @Test
    void c2_aCancelCrossesAnExportedFutureThatIsImportedAgain() {
        inBody(() -> {
            Promise<String> work = after(100, "value");
            errorOf(Promise.from(work.toCompletableFuture()).timeout(ofMillis(1)));
            assertThat(work.state()).isEqualTo(Promise.State.CANCELLED);
        });
    }

    @Test
    void b3_aCallersOwnTimeoutStopsNoWork() {
        inBody(() -> {
            Promise<String> work = after(100, "value");
            work.toCompletableFuture().completeExceptionally(new TimeoutException()); // as orTimeout does
            await(Promise.sleep(ofMillis(200)));
            assertThat(work.resultNow()).isEqualTo("value");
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
            second.cancel(true);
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
    void c2_aVavrFutureWithdrawsFromItsPromiseButIsNeverCancelledItself() {
        io.vavr.concurrent.Future<String> future =
                io.vavr.concurrent.Promise.<String>make().future();
        Promise<?> work = Promise.sleep(ofHours(1));

        Promise<String> imported = Promise.from(future);
        imported.cancel();
        work.toVavrFuture().cancel();

        eventually().until(() -> work.state() == Promise.State.CANCELLED);
        imported.andFinally(() -> {}).settled().join();
        assertThat(future.isCompleted()).isFalse();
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
