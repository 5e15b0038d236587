package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.JRE;

@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class AsyncTest extends PromiseFixture {
    private static final ThreadLocal<String> LOCAL = new ThreadLocal<>();

    @Test
    @EnabledIfSystemProperty(named = "thenable.rewrittenTests", matches = "true")
    void b2_e6_aThreadlessBodyThatJoinsAFutureIsToldToAwaitIt() {
        Promise<Object> body = async(
                test.loop(),
                () -> Promise.resolver().promise().toCompletableFuture().join());

        assertThatIllegalStateException().isThrownBy(body::join).withMessageContaining("await(future)");
    }

    /** The tests of {@code await-compiler} compile this file again, and run it with the property set. */
    @Test
    void w1_w7_aBodyHasAThreadOfItsOwnUnlessItWasRewritten() throws Exception {
        Thread ofLoop = test.call(Thread::currentThread);
        Thread ofBody = async(test.loop(), () -> {
                    await(after(1, 0));
                    return Thread.currentThread();
                })
                .join();
        assertThat(ofBody.equals(ofLoop)).isEqualTo(Boolean.getBoolean("thenable.rewrittenTests"));
    }

    @Test
    void a1_onItsLoopABodyRunsAtOnceUpToItsFirstAwait() throws Exception {
        test.run(() -> {
            async(() -> {
                log.add("start");
                log.add(await(Promise.resolve("resumed")));
            });
            log.add("caller");
        });
        assertThat(log).containsExactly("start", "caller", "resumed");
    }

    @Test
    void a1_fromElsewhereABodyIsPosted() throws Exception {
        Promise<Boolean> body = test.call(() -> {
            Promise<Boolean> posted = CompletableFuture.supplyAsync(() -> async(test.loop(), () -> log.add("body")))
                    .join();
            log.add("task");
            return posted;
        });
        body.join();
        assertThat(log).containsExactly("task", "body");
    }

    @Test
    @Tag("threads")
    void a1_aBodyIsOnItsLoopYetKeepsItsOwnThreadLocalsAcrossAwaits() {
        inBody(() -> {
            Function<String, Promise<String>> remember = name -> async(() -> {
                LOCAL.set(name);
                after(1, 0).join();
                return LOCAL.get();
            });
            assertThat(await(Promise.gather(Stream.of("a", "b").map(remember).toList())))
                    .containsExactly("a", "b");
            assertThat(await(async(LOCAL::get))).isNull();
            assertThat(test.loop().inLoop()).isTrue();
            assertThat(EventLoop.current()).isSameAs(test.loop());
        });
    }

    @Test
    void a1_bodyThreadsAreVirtualFromJava21() {
        inBody(() -> assertThat(
                        Thread.currentThread().getClass().getSimpleName().contains("Virtual"))
                .isEqualTo(Runtime.version().feature() >= 21));
    }

    @Test
    @EnabledForJreRange(max = JRE.JAVA_20)
    @EnabledIfSystemProperty(named = "thenable.slowTests", matches = "true", disabledReason = "starts 10,000 threads")
    @Tag("threads")
    void a1_withoutVirtualThreadsABodyPastTenThousandIsRejected() {
        Resolver<String> gate = Promise.resolver();
        Supplier<Promise<String>> waiting = () -> async(test.loop(), () -> await(gate.promise()));
        List<Promise<String>> admitted = Stream.generate(waiting).limit(10_000).toList();
        Throwable refusal = errorOf(waiting.get());
        gate.resolve("open");

        assertThat(refusal).hasMessageContaining("Java 21");
        assertThat(Promise.gather(admitted).join()).containsOnly("open");
        assertThat(waiting.get().join()).isEqualTo("open");
    }

    @Test
    @SuppressWarnings("ThreadPriorityCheck") // Yielding invites the lost update that T1 rules out.
    void t1_bodiesAndHandlersTakeTurns() {
        int[] counter = {0};
        inBody(() -> await(Promise.gather(IntStream.range(0, 20)
                .mapToObj(id -> async(() -> {
                    for (int round = 0; round < 100; round++) {
                        int before = counter[0];
                        Thread.yield();
                        counter[0] = before + 1;
                        Promise<?> step = round % 10 == 0 ? Promise.blocking(() -> id) : Promise.resolve();
                        await(step.thenAccept(value -> counter[0]++));
                    }
                }))
                .toList())));
        assertThat(counter[0]).isEqualTo(4_000);
    }

    @Test
    void statsCountSuspendedBodies() throws Exception {
        Resolver<String> gate = Promise.resolver();
        Promise<String> body = test.call(() -> async(() -> await(gate.promise())));
        assertThat(test.loop().stats().suspendedBodies()).isOne();
        gate.resolve("open");
        assertThat(body.join()).isEqualTo("open");
        assertThat(test.call(() -> test.loop().stats().suspendedBodies())).isZero();
    }

    @Test
    void a2_waitingInAPlainHandlerOrTaskThrowsEvenForASettledPromise() {
        Promise<Integer> settled = Promise.resolve(1);
        assertThatIllegalStateException()
                .isThrownBy(() -> test.call(settled::join))
                .withMessageContaining("async(");
        inBody(() -> assertThat(errorOf(settled.map(value -> await(settled))))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("async("));
    }

    @Test
    void a2_anInterruptEndsTheWaitOfAPlainThread() throws Exception {
        FutureTask<Throwable> waiting =
                new FutureTask<>(() -> errorOf(Promise.resolver().promise()));
        Thread waiter = new Thread(waiting);
        waiter.start();
        eventually().until(() -> waiter.getState() == Thread.State.WAITING);
        waiter.interrupt();
        assertThat(waiting.get()).isInstanceOf(InterruptedException.class);
    }

    @Test
    void aBodyThatLeavesItsInterruptFlagSetStillAwaits() {
        inBody(() -> {
            Thread.currentThread().interrupt();
            assertThat(await(Promise.blocking(() -> "resumed"))).isEqualTo("resumed");
        });
    }

    @Test
    void a5_runReturnsWhatMainDidOnALoopThatItThenCloses() throws Exception {
        EventLoop loop = Async.run(() -> await(after(1, EventLoop.current())));
        assertThat(loop).isNotSameAs(EventLoop.shared());
        assertThatThrownBy(() -> loop.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        assertThatThrownBy(() -> Async.run(() -> await(failAfter(1, boom)))).isSameAs(boom);
    }

    @Test
    void a5_aPromiseThatMainReturnsIsWaitedForAndItsErrorCounts() throws Exception {
        Async.run(() -> after(10, "late").thenAccept(log::add));
        assertThat(log).containsExactly("late");
        assertThatThrownBy(() -> Async.run(() -> failAfter(10, boom))).isSameAs(boom);
    }

    @Test
    void a2_anInterruptedJoinThrowsAndKeepsTheFlag() {
        Thread.currentThread().interrupt();
        assertThatThrownBy(Promise.resolver().promise()::join)
                .isInstanceOf(CompletionException.class)
                .hasCauseInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void a2_runInAPlainHandlerIsRefusedBeforeItStartsAnything() throws Exception {
        assertThatThrownBy(() -> test.call(() -> Async.run(() -> log.add("started"))))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("Async.run()");
        assertThat(log).isEmpty();
    }
}
