package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.FullClose.closeFully;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where a step runs that code off any loop chains to a promise of a hosted loop (T2). */
@Threadless
class StepsOnHostTest {
    private static final ExecutorService HOST = Executors.newSingleThreadExecutor(task -> new Thread(task, "host"));

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final Resolver<String> reply = Promise.resolver();
    private final List<String> threads = new CopyOnWriteArrayList<>();
    private EventLoop loop;

    @BeforeEach
    void makeLoop() {
        loop = test.newLoop(EventLoop.builder().host(HOST));
    }

    @AfterAll
    static void shutDownHost() {
        HOST.shutdown();
    }

    private Promise<String> request() {
        return async(loop, () -> await(reply.promise()));
    }

    private void noteThread() {
        threads.add(Thread.currentThread().getName());
    }

    @SuppressWarnings("ImmutableEnumChecker") // the lambdas capture nothing
    enum Between {
        NOTHING(promise -> promise),
        MAP(promise -> promise.map(String::trim)),
        THEN(promise -> promise.then(text -> Promise.blocking(text::trim))),
        SETTLED(Promise::settled),
        NAMED(promise -> promise.named("request")),
        TIMEOUT(promise -> promise.timeout(ofHours(1))),
        TIMEOUT_AND_NAMED(promise -> promise.timeout(ofHours(1)).named("request")),
        SHIELD(Promise::shield),
        FINALLY(promise -> promise.andFinally(() -> {})),
        GATHER(promise -> Promise.gather(List.of(promise, Promise.resolve("")))),
        GATHER_SECOND(promise -> Promise.gather(List.of(Promise.resolve(""), promise))),
        GATHER_TUPLE(promise -> Promise.gather(promise, Promise.resolve(1))),
        RACE(promise -> Promise.race(List.of(promise))),
        SELECT(promise -> Promise.select(promise, Promise.<String>resolver().promise())),
        USING(promise -> Promise.using(promise, Promise::resolve, text -> Promise.resolve()));

        final Function<Promise<String>, Promise<?>> step;

        Between(Function<Promise<String>, Promise<?>> step) {
            this.step = step;
        }
    }

    @ParameterizedTest
    @EnumSource
    void t2_aChainStaysOnTheHostsThread(Between between) {
        Promise<?> chain = between.step.apply(request()).thenAccept(value -> noteThread());
        reply.resolve("done");
        chain.join();

        Promise<String> settled = request();
        settled.join();
        between.step.apply(settled).thenAccept(value -> noteThread()).join();

        assertThat(threads).containsExactly("host", "host");
    }

    @Test
    void t2_aCatchThatTheHostsOwnTaskChainsRunsAfterThatTask() {
        reply.reject(new IOException("boom"));
        var chained = CompletableFuture.supplyAsync(
                () -> {
                    Promise<?> chain = request().catchAccept(error -> noteThread());
                    threads.add("task ends");
                    return chain;
                },
                HOST);

        chained.join().join();

        assertThat(threads).containsExactly("task ends", "host");
    }

    @Test
    void t2_theCatchOfATimeoutAndTheCleanupOfACancelRunOnTheHost() {
        request().timeout(ofMillis(1)).catchAccept(error -> noteThread()).join();
        var cleanedUp = new CompletableFuture<String>();
        request()
                .andFinally(() -> cleanedUp.complete(Thread.currentThread().getName()))
                .cancel();

        assertThat(threads).containsExactly("host");
        assertThat(cleanedUp.join()).isEqualTo("host");
    }

    @Test
    void t2_aStepChainedOnAnotherLoopStaysThere() {
        reply.resolve("done");
        Promise<String> hosted = request();

        assertThat(Promise.startOn(test.loop(), () -> hosted.map(text -> EventLoop.current()))
                        .join())
                .isEqualTo(test.loop());
    }

    @Test
    void t2_aStepChainedToALoopWithItsOwnThreadRunsOnTheSharedLoop() {
        EventLoop own = test.newLoop(EventLoop.builder());

        assertThat(async(own, () -> 1).map(one -> EventLoop.current()).join()).isEqualTo(EventLoop.shared());
    }

    @ParameterizedTest
    @EnumSource
    void t2_onceTheLoopHasClosedAStepRunsOnTheSharedLoop(Between between) {
        reply.resolve("done");
        Promise<String> settled = request();
        settled.join();
        assertThat(closeFully(loop, ofHours(1))).isTrue();

        assertThat(between.step.apply(settled).map(value -> EventLoop.current()).join())
                .isEqualTo(EventLoop.shared());
    }

    @Test
    void t2_aCatchHearsOfTheCloseThatCancelledItsBody() {
        Promise<String> caught = request().catchError(error -> error.getClass().getSimpleName());
        Promise.startOn(loop, Promise::resolve).join();

        loop.close();

        assertThat(caught.join()).isEqualTo("LoopClosedException");
    }
}
