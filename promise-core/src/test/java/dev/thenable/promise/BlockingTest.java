package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BlockingTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<String> log = new CopyOnWriteArrayList<>();
    private final CountDownLatch begun = new CountDownLatch(1);
    private final CountDownLatch mayReturn = new CountDownLatch(1);
    private final Resolver<Boolean> released = Promise.resolver();

    private String commit() throws InterruptedException {
        begun.countDown();
        mayReturn.await();
        log.add("returned, cancelled " + Async.isCancelled() + ", interrupted " + Thread.interrupted());
        return "row";
    }

    private Promise<String> transaction() {
        return Promise.using(
                Promise.resolve("connection"),
                connection -> Promise.blocking(this::commit),
                connection -> Promise.resolve(released.resolve(log.add("released"))));
    }

    @Test
    void c3_itGivesItsValueOrItsError() {
        var boom = new IOException("boom");
        assertThat(Promise.blocking(() -> "row").join()).isEqualTo("row");
        assertThatThrownBy(() -> await(Promise.blocking(
                        () -> {
                            throw boom;
                        },
                        Runnable::run)))
                .isSameAs(boom);
    }

    @Test
    void c3_workThatIsCancelledWhileQueuedNeverStarts() throws Exception {
        List<Runnable> queue = new ArrayList<>();
        test.run(() -> Promise.blocking(() -> log.add("ran"), queue::add)
                .andFinally(() -> log.add("ended"))
                .cancel());
        queue.get(0).run();
        assertThat(log).containsExactly("ended");
    }

    @Test
    void c3_c6_aTimeoutIsOnTimeAndTheReleaseWaitsForTheCall() throws Exception {
        Promise<String> work = test.call(this::transaction);
        begun.await();
        test.run(() -> {}); // the call may begin before the loop has tied it to the transaction
        assertThatThrownBy(() -> await(work.timeout(ofMillis(1)))).isInstanceOf(TimeoutException.class);
        mayReturn.countDown();
        released.promise().join();
        assertThat(log).containsExactly("returned, cancelled true, interrupted false", "released");
    }

    @Test
    void c3_l1_closingWaitsForTheCallThatAReleaseFollows() throws Exception {
        test.run(() -> async(() -> await(transaction())).onSettled((row, cancelled) -> mayReturn.countDown()));
        begun.await();
        test.loop().close();
        assertThat(log).containsExactly("returned, cancelled true, interrupted false", "released");
    }

    @Test
    void c3_anErrorAfterTheCancelIsReported() throws Exception {
        var boom = new IOException("rolled back");
        Promise<Object> work = test.call(() -> Promise.blocking(() -> {
            if (!commit().isEmpty()) {
                throw boom;
            }
            return "unreached";
        }));
        begun.await();
        work.cancel();
        mayReturn.countDown();
        assertThat(test.takeReport()).isSameAs(boom);
    }
}
