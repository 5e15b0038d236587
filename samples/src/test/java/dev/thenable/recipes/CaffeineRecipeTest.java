package dev.thenable.recipes;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CaffeineRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<CompletableFuture<String>> loads = new CopyOnWriteArrayList<>();

    private final AsyncLoadingCache<Integer, String> names = Caffeine.newBuilder()
            .maximumSize(10_000)
            .buildAsync((id, executor) ->
                    Promise.startOn(loop(), () -> loadName(id)).toCompletableFuture(executor));

    Promise<String> name(int id) {
        return Promise.from(names.get(id)).shield();
    }

    private EventLoop loop() {
        return test.loop();
    }

    private Promise<String> loadName(int id) {
        var load = new CompletableFuture<String>();
        loads.add(load);
        return Promise.from(load).map(name -> name + id);
    }

    private void timeOut(Callable<Promise<String>> caller) throws Exception {
        Promise<String> hasty = test.call(() -> caller.call().timeout(ofMillis(1)));
        assertThatThrownBy(() -> await(hasty)).isInstanceOf(TimeoutException.class);
        test.run(() -> {});
    }

    @Test
    void c2_oneCallersTimeoutLeavesTheLoadToTheOthers() throws Exception {
        Promise<String> patient = test.call(() -> name(7));
        timeOut(() -> name(7));
        loads.get(0).complete("user");
        assertThat(patient.join()).isEqualTo("user7");
        assertThat(name(7).join()).isEqualTo("user7");
        assertThat(loads).hasSize(1);
    }

    @Test
    void c3_withoutTheShieldItFailsThemAll() throws Exception {
        Promise<String> patient = test.call(() -> name(7));
        timeOut(() -> Promise.from(names.get(7)));
        assertThatThrownBy(patient::join).isInstanceOf(CancellationException.class);
    }

    @Test
    void aLoadThatEveryCallerLeftStillFillsTheCache() throws Exception {
        timeOut(() -> name(7));
        loads.get(0).complete("user");
        assertThat(name(7).join()).isEqualTo("user7");
        assertThat(loads).hasSize(1);
    }

    @Test
    void e1_aFailedLoadRejectsAndIsNotKept() throws Exception {
        var error = new TimeoutException("backend");
        Promise<String> first = test.call(() -> name(7));
        test.run(() -> {});
        loads.get(0).completeExceptionally(error);
        assertThatThrownBy(() -> await(first)).isSameAs(error);
        Awaitility.await().until(() -> names.getIfPresent(7) == null);
    }
}
