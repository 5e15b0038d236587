package dev.thenable.recipes;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.test.TestLoop;
import dev.thenable.test.ThenableExtension;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ThenableExtension.class)
class CaffeineRecipeTest {
    private TestLoop time;

    private final List<CompletableFuture<String>> loads = new CopyOnWriteArrayList<>();

    private final AsyncLoadingCache<Integer, String> names = Caffeine.newBuilder()
            .maximumSize(10_000)
            .buildAsync((id, executor) ->
                    Promise.startOn(loop(), () -> loadName(id)).toCompletableFuture(executor));

    Promise<String> name(int id) {
        return Promise.from(names.get(id));
    }

    @BeforeEach
    void takeLoop(TestLoop time) {
        this.time = time;
    }

    private EventLoop loop() {
        return time.loop();
    }

    private Promise<String> loadName(int id) {
        var load = new CompletableFuture<String>();
        loads.add(load);
        return Promise.from(load).map(name -> name + id);
    }

    private void timeOut(Promise<String> caller) {
        Promise<String> hasty = caller.timeout(ofMillis(1));
        time.advance(ofMillis(1));
        assertRejects(TimeoutException.class, hasty);
    }

    @Test
    void c2_oneCallersTimeoutLeavesTheLoadToTheOthers() {
        Promise<String> patient = name(7);
        timeOut(name(7));
        loads.get(0).complete("user");
        assertThat(patient.join()).isEqualTo("user7");
        assertThat(name(7).join()).isEqualTo("user7");
        assertThat(loads).hasSize(1);
    }

    @Test
    void aLoadThatEveryCallerLeftStillFillsTheCache() {
        timeOut(name(7));
        loads.get(0).complete("user");
        assertThat(name(7).join()).isEqualTo("user7");
        assertThat(loads).hasSize(1);
    }

    @Test
    void e1_aFailedLoadRejectsAndIsNotKept() {
        var error = new TimeoutException("backend");
        Promise<String> first = name(7);
        time.runUntilIdle();
        loads.get(0).completeExceptionally(error);
        assertThat(assertRejects(TimeoutException.class, first)).isSameAs(error);
        eventually().until(() -> names.getIfPresent(7) == null);
    }
}
