package dev.thenable.endurance;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Work;
import dev.thenable.testing.ChildJvm;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.condition.OS;

/** Each limit, at its real size, gives its refusal before the heap is full, and the loop works on. */
class OverloadTest {
    private static final Path ENDLESS = Path.of("/dev/zero");

    @Test
    @Tag("large")
    void l3_aFloodOfTasksIsRefusedAtFourMillion() throws Exception {
        runChild("tasks", "-Xmx256m");
    }

    @Test
    @Tag("slow")
    @EnabledForJreRange(max = JRE.JAVA_20)
    void a1_theBodyAfterTenThousandIsRefusedOnJava17() throws Exception {
        runChild("bodies", "-Xmx256m");
    }

    @Test
    @Tag("slow")
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void anEndlessFileIsRefusedAtOneGibibyte() throws Exception {
        assertThat(runChild("whole", "-Xmx3g")).contains("larger than 1024 MiB");
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    @Tag("large")
    void anEndlessFileIsRefusedBeforeItFillsASmallHeap() throws Exception {
        assertThat(runChild("whole", "-Xmx64m")).contains("-Xmx");
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    @Tag("large")
    void anEndlessLineIsRefused() throws Exception {
        assertThat(runChild("lines", "-Xmx128m")).contains("line longer than 64 MiB");
    }

    private static String runChild(String overload, String heap) throws Exception {
        String output =
                ChildJvm.run(Child.class, List.of(heap, "-XX:+ExitOnOutOfMemoryError"), ofSeconds(55), overload);
        assertThat(output).contains("the loop works on");
        return output;
    }

    static final class Child {
        public static void main(String[] args) throws Exception {
            List<Throwable> reports = new CopyOnWriteArrayList<>();
            try (EventLoop loop = EventLoop.create()) {
                loop.setErrorHandler(reports::add);
                switch (args[0]) {
                    case "tasks" -> floodWithTasks(loop);
                    case "bodies" -> floodWithBodies(loop);
                    case "whole" -> {
                        assertRefused(loop, () -> AsyncFiles.readAllBytes(ENDLESS));
                        assertRefused(loop, () -> AsyncFiles.readString(ENDLESS));
                    }
                    case "lines" ->
                        assertRefused(loop, () -> AsyncFiles.lines(ENDLESS).toList());
                    default -> throw new IllegalArgumentException(args[0]);
                }
                Promise<Boolean> afterwards = Async.<Boolean>async(loop, () -> {
                    await(Promise.sleep(ofMillis(1)));
                    return await(AsyncFiles.exists(Path.of(".")));
                });
                assertThat(afterwards.join()).isTrue();
            }
            assertThat(reports).allMatch(LoopStalledException.class::isInstance);
            System.out.println("the loop works on");
        }

        private static void floodWithTasks(EventLoop loop) throws Exception {
            int limit = 4_000_000;
            int[] ranInOrder = {0};
            Resolver<String> source = Promise.resolver();
            CompletableFuture<Promise<String>> busy = new CompletableFuture<>();
            Semaphore goOn = new Semaphore(0);
            loop.execute(() -> {
                busy.complete(source.promise().map(value -> value + " after " + ranInOrder[0]));
                goOn.acquireUninterruptibly();
            });
            Promise<String> outcome = busy.get();
            try {
                for (int i = 0; i < limit; i++) {
                    int number = i;
                    loop.execute(() -> ranInOrder[0] += number == ranInOrder[0] ? 1 : 0);
                }
                assertThatThrownBy(() -> loop.execute(() -> {}))
                        .isInstanceOf(RejectedExecutionException.class)
                        .hasMessageContainingAll("4000000", "maxQueuedTasks");
                assertThatThrownBy(Async.<Integer>async(loop, () -> 1)::join)
                        .isInstanceOf(RejectedExecutionException.class);
                source.resolve("delivered"); // an outcome is never refused
            } finally {
                goOn.release();
            }
            assertThat(outcome.join()).isEqualTo("delivered after " + limit);
        }

        private static void floodWithBodies(EventLoop loop) {
            int limit = 10_000;
            Resolver<Integer> gate = Promise.resolver();
            Work<Integer> body = () -> await(gate.promise());
            List<Promise<Integer>> bodies =
                    Stream.generate(() -> async(loop, body)).limit(limit).toList();
            Promise<Integer> oneTooMany = Async.<Integer>async(loop, () -> 1);
            assertThatThrownBy(oneTooMany::join)
                    .isInstanceOf(RejectedExecutionException.class)
                    .hasMessageContainingAll("10,000", "Java 21");
            gate.resolve(1);
            assertThat(Promise.gather(bodies).join()).hasSize(limit).containsOnly(1);
        }

        private static void assertRefused(EventLoop loop, Callable<Promise<?>> read) {
            Throwable refusal = catchThrowable(() -> await(Promise.<Object>startOn(loop, read)));
            assertThat(refusal)
                    .isInstanceOf(FileSystemException.class)
                    .hasMessageContainingAll(ENDLESS.toString(), "AsyncFiles.chunks");
            System.out.println(refusal.getMessage());
        }
    }
}
