package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.PATIENCE;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.ChildJvm;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Each in a JVM of its own, since other tests leave chains on the shared loop. */
class SharedLoopExitTest {
    @Test
    void l5_oneLineSaysWhatTheExitCutsShort() throws Exception {
        assertThat(ChildJvm.run(LeavesWork.class, List.of(), PATIENCE)
                        .lines()
                        .filter(line -> line.contains("Thenable")))
                .singleElement()
                .asString()
                .contains("async bodies: 2", "file calls: 1", "closeGracefully");
    }

    static final class LeavesWork {
        public static void main(String[] args) throws Exception {
            var started = new CountDownLatch(3);
            for (int i = 0; i < 2; i++) {
                async(EventLoop.shared(), () -> {
                    started.countDown();
                    await(Promise.sleep(ofHours(1)));
                });
            }
            Promise.blocking(() -> {
                started.countDown();
                new CountDownLatch(1).await();
            });
            started.await();
        }
    }

    @Test
    void l1_l5_closeGracefullyWaitsForChainsOnTheSharedLoopAndThenTheExitIsSilent() throws Exception {
        assertThat(ChildJvm.run(WaitsForChains.class, List.of(), PATIENCE))
                .contains("[false, callback, false, future, true]")
                .doesNotContain("Exiting");
    }

    static final class WaitsForChains {
        public static void main(String[] args) {
            List<Object> log = new CopyOnWriteArrayList<>();
            Resolver<String> callback = Promise.resolver();
            var future = new CompletableFuture<String>();

            Promise<?> first = callback.promise().thenAccept(log::add);
            log.add(EventLoop.shared().closeGracefully(ofMillis(10)));
            callback.resolve("callback");
            first.join();

            Promise.from(future).then(value -> Promise.blocking(() -> log.add(value)));
            log.add(EventLoop.shared().closeGracefully(ofMillis(10)));
            future.complete("future");
            log.add(EventLoop.shared().closeGracefully(PATIENCE));
            System.out.println(log);
        }
    }
}
