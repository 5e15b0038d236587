package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(LoopExtension.HOSTED_TOO)
class ThreadingTest extends PromiseFixture {
    private static Promise<EventLoop> loopOfAHandlerOn(Promise<?> promise) {
        return promise.map(value -> EventLoop.current());
    }

    @Test
    void t2_aHandlerRunsOnTheLoopThatRegisteredItWhoeverSettles() throws Exception {
        EventLoop other = test.newLoop(EventLoop.builder());
        Resolver<String> source = test.call(Promise::resolver);
        Promise<EventLoop> here = test.call(() -> loopOfAHandlerOn(source.promise()));
        Promise<EventLoop> there =
                async(other, () -> loopOfAHandlerOn(source.promise())).join();
        Promise<EventLoop> offLoop =
                source.promise().map(value -> EventLoop.current().inLoop() ? EventLoop.current() : null);
        other.execute(() -> source.resolve("value"));

        assertThat(here.join()).isSameAs(test.loop());
        assertThat(there.join()).isSameAs(other);
        assertThat(offLoop.join()).isSameAs(LoopExtension.HOSTED ? test.loop() : EventLoop.shared());
    }

    @Test
    void t2_blockingAndComputeWorkIsOutsideTheLoop() {
        inBody(() -> {
            Work<EventLoop> work = () -> await(loopOfAHandlerOn(Promise.resolve()));
            assertThat(await(Promise.blocking(work))).isSameAs(EventLoop.shared());
            assertThat(await(Promise.compute(work))).isSameAs(EventLoop.shared());
            assertThat(await(loopOfAHandlerOn(Promise.blocking(work)))).isSameAs(test.loop());
        });
    }

    @Test
    void t2_aHandlerNeverRunsOnABodysThread() {
        inBody(() -> assertThat(
                        Promise.resolve().map(value -> Thread.currentThread()).join())
                .isNotSameAs(Thread.currentThread()));
    }

    @Test
    void o1_startOnAndAnOutcomeFromAnotherThreadArriveAsTasks() throws Exception {
        test.run(() -> {
            Resolver<String> source = Promise.resolver();
            source.promise().thenAccept(log::add);
            test.loop().execute(() -> log.add("task"));
            CompletableFuture.runAsync(() -> source.resolve("outcome")).join();
            Promise.startOn(test.loop(), () -> Promise.resolve(log.add("started")));
            Promise.resolve("microtask").thenAccept(log::add);
        });
        assertThat(log).containsExactly("microtask", "task", "outcome", "started");
    }

    @Test
    void t4_anOutcomeInTransitIsNotOvertakenByALaterHandler() throws Exception {
        test.run(() -> {
            Resolver<String> source = Promise.resolver();
            source.promise().thenAccept(value -> log.add(1));
            CompletableFuture.runAsync(() -> source.resolve("value")).join();
            source.promise().thenAccept(value -> log.add(2));
            async(() -> {
                await(source.promise());
                log.add(3);
            });
            Promise.resolve().thenAccept(value -> source.promise().thenAccept(again -> log.add(4)));
        });
        test.run(() -> {});
        assertThat(log).containsExactly(1, 2, 3, 4);
    }

    @Test
    void l3_outcomesReachALoopWhoseQueueIsFull() {
        EventLoop small = test.newLoop(EventLoop.builder().maxQueuedTasks(1));
        Promise<List<Integer>> all = Promise.startOn(small, () -> {
            List<Resolver<Integer>> sources =
                    Stream.generate(Promise::<Integer>resolver).limit(50).toList();
            Promise<List<Integer>> gathered = Promise.gather(sources.stream()
                    .map(source -> source.promise().map(n -> n + 1))
                    .toList());
            small.execute(() -> {});
            CompletableFuture.runAsync(() -> sources.forEach(source -> source.resolve(1)))
                    .join();
            return gathered;
        });
        assertThat(all.join()).hasSize(50).containsOnly(2);
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void o5_virtualTimeWaitsForBlockingAndComputeWork() {
        inBody(() -> {
            Promise<String> timer = after(1, "timer");
            Callable<Boolean> slowWork = () -> new CountDownLatch(1).await(20, TimeUnit.MILLISECONDS);
            await(Promise.blocking(slowWork::call));
            await(Promise.compute(slowWork::call));
            await(Promise.compute(0, 1, (from, to) -> slowWork.call(), Boolean::logicalOr));
            assertThat(timer.state()).isEqualTo(Promise.State.PENDING);
            await(timer);
        });
    }

    @Test
    void blockingCallsRunSideBySide() {
        CountDownLatch together = new CountDownLatch(8);
        inBody(() -> assertThat(await(Promise.gather(IntStream.range(0, 8)
                        .mapToObj(i -> Promise.blocking(() -> {
                            together.countDown();
                            return together.await(10, TimeUnit.SECONDS);
                        }))
                        .toList())))
                .containsOnly(true));
    }

    @Test
    void blockingUsesTheGivenExecutorAndItsRefusalRejects() {
        RejectedExecutionException full = new RejectedExecutionException("full");
        inBody(() -> {
            assertThat(await(Promise.blocking(
                            () -> Thread.currentThread().getName(), task -> new Thread(task, "mine").start())))
                    .isEqualTo("mine");
            assertThat(errorOf(Promise.blocking(() -> 1, task -> {
                        throw full;
                    })))
                    .isSameAs(full);
            assertThat(await(after(1, "the clock is free again"))).isNotNull();
        });
    }
}
