package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.PATIENCE;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncSemaphore;
import dev.thenable.testing.LoopExtension;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Closing a loop whose chains wait for something outside it. */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class OutsideWaitsTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<Object> log = new CopyOnWriteArrayList<>();

    enum Source {
        CALLBACK,
        FUTURE,
        QUEUE,
        OTHER_LOOP
    }

    /** On the loop. Gives the reply, in such a way that the loop sees only that kind of source. */
    private static Promise<String> waitOn(Source source, CompletableFuture<String> reply, EventLoop other) {
        return switch (source) {
            case CALLBACK ->
                Promise.create(resolver -> {
                    var unused = reply.thenAccept(resolver::resolve);
                });
            case FUTURE -> Promise.from(reply);
            case QUEUE -> {
                AsyncQueue<String> queue = AsyncQueue.unbounded();
                var unused = reply.thenAccept(queue::offer);
                yield queue.take();
            }
            case OTHER_LOOP -> Promise.startOn(other, () -> Promise.from(reply).map(String::trim));
        };
    }

    @ParameterizedTest
    @EnumSource
    void l1_closeGracefullyWaitsForAChainAndRunsItsHandler(Source source) throws Exception {
        EventLoop other = test.newLoop(EventLoop.builder());
        var reply = new CompletableFuture<String>();
        test.run(() -> waitOn(source, reply, other).thenAccept(log::add));

        var finished = CompletableFuture.supplyAsync(() -> closeFully(test.loop(), PATIENCE));
        eventually().until(Loop.behind(test.loop())::isDraining);
        test.run(() -> log.add("still open"));
        reply.complete("reply");

        assertThat(finished.get()).isTrue();
        assertThat(log).containsExactly("still open", "reply");
    }

    @Test
    void l1_closeGracefullyWaitsForACancelThatAnotherThreadIsStillPassingOn() throws Exception {
        Promise<?> longChain = test.call(() -> {
            Promise<String> chain = Promise.<String>resolver().promise();
            for (int step = 0; step < 100_000; step++) { // the source goes long before the end is told
                chain = chain.map(String::trim);
            }
            chain.catchAccept(error -> log.add(error.getClass()));
            return chain;
        });
        var finished = CompletableFuture.supplyAsync(() -> closeFully(test.loop(), PATIENCE));
        eventually().until(Loop.behind(test.loop())::isDraining);

        longChain.cancel();

        assertThat(finished.get()).isTrue();
        assertThat(log).containsExactly(CancellationException.class);
    }

    @ParameterizedTest
    @EnumSource
    void l1_closeGracefullySaysSoWhenAChainOutlastsTheGrace(Source source) throws Exception {
        EventLoop other = test.newLoop(EventLoop.builder());
        test.run(() -> waitOn(source, new CompletableFuture<>(), other).thenAccept(log::add));

        assertThat(closeFully(test.loop(), ofMillis(10))).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void l1_aChainThatWasCancelledIsNotWaitedFor(Source source) throws Exception {
        EventLoop other = test.newLoop(EventLoop.builder());
        test.run(() -> waitOn(source, new CompletableFuture<>(), other)
                .thenAccept(log::add)
                .cancel());

        assertThat(closeFully(test.loop(), PATIENCE)).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void l1_closeRunsCleanupOnItsOwnLoopWhateverTheUseWaitsFor(Source source) throws Exception {
        EventLoop other = test.newLoop(EventLoop.builder());
        EventLoop loop = test.loop();
        AsyncSemaphore permits = AsyncSemaphore.create(1);
        Callable<Promise<String>> never = () -> waitOn(source, new CompletableFuture<>(), other);
        test.run(() -> Promise.using(
                Promise.resolve("connection"),
                held -> permits.withPermit(() -> never.call().andFinally(() -> log.add("finally, " + loop.inLoop()))),
                held -> Promise.sleep(ofMillis(1)).thenAccept(slept -> log.add("released, " + loop.inLoop()))));

        closeFully(loop);

        assertThat(log).containsExactly("finally, true", "released, true");
        assertThat(Promise.startOn(
                                other,
                                () -> permits.withPermit(() -> Promise.resolve("free"))
                                        .timeout(PATIENCE))
                        .join())
                .isEqualTo("free");
    }

    @Test
    void l1_aUsingWhoseBlockingAcquisitionIsUnderWayAtTheCloseReleasesBeforeItReturns() throws Exception {
        Loop loop = Loop.behind(test.loop());
        test.run(() -> Promise.using(
                Promise.blocking(() -> {
                    eventually().until(loop::hasCancelledWork);
                    return "connection";
                }),
                held -> Promise.resolve(log.add("used")),
                held -> Promise.blocking(() -> log.add("released " + held))));

        closeFully(test.loop());

        assertThat(log).containsExactly("released connection");
    }

    @Test
    void l1_everyBodyThatStartsWhileTheLoopClosesIsCancelledAndMayCleanUp() throws Exception {
        List<CompletableFuture<Integer>> logins =
                Stream.generate(CompletableFuture<Integer>::new).limit(20).toList();
        test.run(() -> logins.forEach(login -> Promise.from(login)
                .then(user -> async(() -> {
                    try {
                        await(Promise.sleep(ofHours(1)));
                    } finally {
                        await(Promise.sleep(ofMillis(1)));
                        log.add(user);
                        if (user + 1 < logins.size()) {
                            logins.get(user + 1).complete(user + 1);
                        }
                    }
                }))
                .onSettled((value, closed) -> {})));
        test.run(() -> logins.get(0).complete(0));

        closeFully(test.loop());

        assertThat(log).isEqualTo(IntStream.range(0, logins.size()).boxed().toList());
    }

    @Test
    void d2_aNameDoesNotKeepAChainWhoseCallbackWasDropped() throws Exception {
        WeakReference<Object> request = test.call(() -> {
            Object state = new Object();
            Promise.<String>create(dropped -> {}).named("request").map(text -> state);
            return new WeakReference<>(state);
        });

        eventually().until(() -> {
            System.gc();
            return request.refersTo(null);
        });

        assertThat(test.loop().dump()).doesNotContain("request");
    }

    @Test
    void l1_norDoesCleanupOnTheSharedLoopWhichNeverCloses() {
        var chain = new WeakReference<>(Promise.<String>resolver().promise().andFinally(() -> log.add("cleanup")));

        eventually().until(() -> {
            System.gc();
            return chain.refersTo(null);
        });

        assertThat(log).isEmpty();
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void t2_l1_onePromiseReachesEachOfManyLoopsOnceAndNoneGoesOnWaiting() {
        Resolver<String> config = Promise.resolver();
        ExecutorService host = Executors.newSingleThreadExecutor();
        try {
            List<EventLoop> loops = Stream.generate(
                            () -> EventLoop.builder().host(host).build())
                    .limit(2_000)
                    .toList();
            var waiting = new AtomicInteger();
            var toldOnTheirLoop = new AtomicInteger();
            loops.forEach(loop -> loop.execute(() -> {
                config.promise().thenAccept(value -> toldOnTheirLoop.addAndGet(loop.inLoop() ? 1 : 0));
                waiting.incrementAndGet();
            }));
            eventually().until(() -> waiting.get() == loops.size());

            config.resolve("go");

            assertThat(loops).allMatch(loop -> closeFully(loop, PATIENCE));
            assertThat(toldOnTheirLoop).hasValue(loops.size());
        } finally {
            host.shutdown();
        }
    }
}
