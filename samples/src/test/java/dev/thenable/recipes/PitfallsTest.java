package dev.thenable.recipes;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Try;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each warning of docs/migration.md: what goes wrong, and that its fix works. */
class PitfallsTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final CountDownLatch committed = new CountDownLatch(1);
    private final CountDownLatch goOn = new CountDownLatch(1);
    private final List<String> published = new CopyOnWriteArrayList<>();

    Promise<Void> placeOrder(Duration limit) {
        return commit().then(this::publish).shield().timeout(limit);
    }

    private Promise<String> commit() {
        return Promise.blocking(() -> {
            committed.countDown();
            goOn.await();
            return "order";
        });
    }

    private Promise<Void> publish(String order) {
        return Promise.resolve(order).thenAccept(published::add);
    }

    private void timeOutJustAfterTheCommit(Callable<Promise<Void>> start) throws Exception {
        Promise<Try<Void>> order = test.call(() -> {
            Promise<Void> started = start.call();
            committed.await(); // holds the loop, so that the timer cannot fire sooner
            return started.settled();
        });
        assertThat(order.join().getCause()).isInstanceOf(TimeoutException.class);
        goOn.countDown();
        assertThat(test.loop().closeGracefully(ofSeconds(30))).isTrue();
    }

    @Test
    void c1_aTimeoutAfterTheCommitSkipsWhatFollowsIt() throws Exception {
        timeOutJustAfterTheCommit(() -> commit().then(this::publish).timeout(ofMillis(1)));
        assertThat(published).isEmpty();
    }

    @Test
    void c2_aShieldKeepsTheCommitAndWhatFollowsTogether() throws Exception {
        timeOutJustAfterTheCommit(() -> placeOrder(ofMillis(1)));
        assertThat(published).containsExactly("order");
    }

    @Test
    void callerRunsPolicyRunsBlockingWorkOnTheLoop() throws Exception {
        var callerRuns = new ThreadPoolExecutor.CallerRunsPolicy();
        var executor = new ThreadPoolExecutor(1, 1, 0, SECONDS, new SynchronousQueue<>(), callerRuns);
        try {
            Promise.blocking(() -> goOn.await(), executor);
            Promise<Boolean> onLoopThread = test.call(() -> {
                Thread loopThread = Thread.currentThread();
                return Promise.blocking(() -> Thread.currentThread().equals(loopThread), executor);
            });
            assertThat(onLoopThread.join()).isTrue();
        } finally {
            goOn.countDown();
            executor.shutdown();
        }
    }

    static <T> Promise<Promise<T>> firstCompleted(List<Promise<T>> tasks) {
        return Promise.race(tasks.stream()
                .map(task -> task.shield().settled().map(outcome -> task))
                .toList());
    }

    @Test
    void c7_raceRejectsWithTheFirstErrorWhereFirstCompletedGivesItsTask() throws Exception {
        var error = new IOException("reset");
        List<Promise<String>> tasks = List.of(Promise.<String>resolver().promise(), Promise.reject(error));
        assertThatThrownBy(() -> await(Promise.race(tasks))).isSameAs(error);
        assertThat(test.call(() -> firstCompleted(tasks)).join()).isSameAs(tasks.get(1));
    }

    @Test
    void c7_cancellingRaceStopsTheTasksWhereFirstCompletedLeavesThem() throws Exception {
        var raced = new CompletableFuture<String>();
        var waited = new CompletableFuture<String>();
        test.run(() -> {
            Promise.race(List.of(Promise.from(raced))).cancel();
            firstCompleted(List.of(Promise.from(waited))).cancel();
        });
        assertThat(raced).isCancelled();
        assertThat(waited).isNotDone();
    }
}
