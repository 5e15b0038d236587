package dev.thenable.races;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A value that is handed over just as its consumer gives up. It must be received or given back, exactly once. */
class HandOverTest {
    private static final String RECEIVED = "received";
    private static final String GIVEN_BACK = "given back";

    @RegisterExtension
    final Explorer explorer = new Explorer();

    private static final class Item {
        final Resolver<Item> resolver = Promise.resolver();
        final Queue<String> fates = new ConcurrentLinkedQueue<>();

        Promise<Item> promise() {
            return resolver.promise();
        }

        /** With a hook, the promise is cancelled when its consumer leaves. Without one it stays pending (C2). */
        Item hooked() {
            resolver.onCancel(() -> {});
            return this;
        }

        boolean handOver() {
            return resolver.handOver(this, item -> fates.add(GIVEN_BACK));
        }

        String receive() {
            fates.add(RECEIVED);
            return RECEIVED;
        }

        String onlyFate() {
            assertThat(fates).hasSize(1);
            return fates.element();
        }
    }

    @Test
    void c5_againstCancellingAHandler() {
        cancelAHandler(UnaryOperator.identity());
    }

    @Test
    void c5_againstCancellingAHandlerOfAHookedResolver() {
        cancelAHandler(Item::hooked);
    }

    private void cancelAHandler(UnaryOperator<Item> prepare) {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Item item = prepare.apply(new Item());
            Promise<String> step = item.promise().map(Item::receive);

            var cancelled = stage.start(step::cancel);
            boolean accepted = item.handOver();

            assertThat(stage.finish()).isEmpty();
            if (!accepted || !cancelled.get()) {
                assertThat(item.onlyFate()).isEqualTo(accepted ? RECEIVED : GIVEN_BACK);
            }
            return item.onlyFate() + (accepted ? "" : " at once");
        });
    }

    @Test
    void c5_againstCancellingTheEndOfAChainThatPassesItOn() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Item item = new Item();
            Promise<String> step = Promise.resolve()
                    .then(ready -> item.promise())
                    .named("item")
                    .andFinally(() -> {})
                    .map(Item::receive);

            stage.start(step::cancel);
            item.handOver();
            endOf(step);

            assertThat(stage.finish()).isEmpty();
            if (item.fates.isEmpty()) {
                // The first handler never ran, so the promise has had no consumer, and keeps its value.
                item.promise().resultNow().receive();
                return "kept";
            }
            return item.onlyFate();
        });
    }

    @Test
    void c5_againstCancellingABodyThatAwaitsIt() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Item item = new Item().hooked();
            Promise<String> body = stage.startOn(
                            loop, () -> async(() -> await(item.promise()).receive()))
                    .get();
            Promise<String> ended = body.andFinally(() -> {});

            stage.start(body::cancel);
            item.handOver();

            assertThat(endOf(ended)).isIn(RECEIVED, CANCELLED);
            assertThat(stage.finish()).isEmpty();
            return item.onlyFate();
        });
    }

    @Test
    void c5_aValueHandedOverOnALoopIsGivenBackThere() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            EventLoop giver = stage.newLoop();
            Item item = new Item();
            Promise<String> step = item.promise().map(Item::receive);

            var cancelled = stage.start(step::cancel);
            var accepted = stage.startOn(
                    giver,
                    () -> item.resolver.handOver(
                            item, dropped -> item.fates.add(giver.inLoop() ? GIVEN_BACK : "given back elsewhere")));
            cancelled.get();
            accepted.get();
            stage.startOn(EventLoop.shared(), () -> true).get(); // the drop comes before the giver closes

            assertThat(stage.finish()).isEmpty();
            assertThat(item.onlyFate()).isIn(RECEIVED, GIVEN_BACK);
            return item.onlyFate();
        });
    }

    @Test
    void c5_againstATimeout() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            EventLoop loop = stage.newVirtualTimeLoop();
            Item item = new Item();
            var almostDue = new CountDownLatch(1);

            stage.start(() -> {
                almostDue.await();
                return item.handOver();
            });
            var step = stage.startOn(loop, () -> {
                loop.setTimeout(Duration.ofSeconds(1), almostDue::countDown);
                return item.promise().timeout(Duration.ofSeconds(1)).map(Item::receive);
            });
            String end = endOf(step.get());

            assertThat(stage.finish()).isEmpty();
            assertThat(end).isIn(RECEIVED, "TimeoutException");
            assertThat(item.onlyFate()).isEqualTo(end.equals(RECEIVED) ? RECEIVED : GIVEN_BACK);
            return end;
        });
    }

    @Test
    void c5_c11_ofTwoValuesHandedToASelectOneIsGivenBack() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Item a = new Item().hooked();
            Item b = new Item();

            stage.start(a::handOver);
            stage.start(b::handOver);
            Promise<String> step = Promise.select(a.promise(), b.promise()).map(Item::receive);

            assertThat(endOf(step)).isEqualTo(RECEIVED);
            assertThat(stage.finish()).isEmpty();
            assertThat(List.of(a.onlyFate(), b.onlyFate())).containsExactlyInAnyOrder(RECEIVED, GIVEN_BACK);
            return "a " + a.onlyFate();
        });
    }

    @Test
    void c5_c11_againstCancellingASelect() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Item a = new Item().hooked();
            Item b = new Item();
            Promise<String> step = Promise.select(a.promise(), b.promise()).map(Item::receive);

            stage.start(a::handOver);
            stage.start(step::cancel);
            b.handOver();
            endOf(step);

            assertThat(stage.finish()).isEmpty();
            assertThat(List.of(a.onlyFate(), b.onlyFate())).contains(GIVEN_BACK);
            return "a " + a.onlyFate() + ", b " + b.onlyFate();
        });
    }

    @Test
    void c5_c7_againstAGatherThatFails() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Item a = new Item().hooked();
            Item b = new Item();
            Resolver<Item> failing = Promise.resolver();

            var accepted = stage.start(a::handOver);
            stage.start(() -> failing.reject(new IOException()));
            Promise<List<Item>> all = Promise.gather(List.of(a.promise(), failing.promise(), b.promise()));
            b.handOver();

            assertThat(endOf(all)).isEqualTo("IOException");
            assertThat(stage.finish()).isEmpty();
            assertThat(List.of(a.onlyFate(), b.onlyFate())).containsOnly(GIVEN_BACK);
            return accepted.get() ? "in time" : "too late";
        });
    }

    @Test
    void c5_c7_againstCancellingAGather() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Item a = new Item().hooked();
            Item b = new Item();
            Promise<?> step =
                    Promise.gather(List.of(a.promise(), b.promise())).thenAccept(both -> both.forEach(Item::receive));

            stage.start(a::handOver);
            stage.start(step::cancel);
            b.handOver();
            endOf(step);

            assertThat(stage.finish()).isEmpty();
            assertThat(a.onlyFate()).isEqualTo(b.onlyFate());
            return a.onlyFate();
        });
    }

    @Test
    void c5_l2_againstClosingTheConsumersLoop() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            EventLoop loop = stage.newLoop();
            Item item = new Item();
            Promise<String> step =
                    stage.startOn(loop, () -> item.promise().map(Item::receive)).get();

            stage.start(item::handOver);
            loop.close();
            String end = endOf(step);

            assertThat(stage.finish()).isEmpty();
            assertThat(item.onlyFate()).isEqualTo(end.equals(RECEIVED) ? RECEIVED : GIVEN_BACK);
            return end;
        });
    }
}
