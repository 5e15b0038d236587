package dev.thenable.recipes;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.ReplyException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@Threadless
class VertxHostTest {
    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));
    private final Set<Object> places = ConcurrentHashMap.newKeySet();
    private final Resolver<String> name = Promise.resolver();
    private final CountDownLatch asked = new CountDownLatch(1);

    class Greeter extends VerticleBase {
        private EventLoop loop;
        private int served;

        @Override
        public Future<?> start() {
            loop = EventLoop.builder()
                    .host(turn -> context.runOnContext(unused -> turn.run()))
                    .build();
            return vertx.eventBus()
                    .<Integer>consumer(
                            "greet",
                            message -> async(loop, () -> {
                                try {
                                    message.reply("Hello " + await(loadName(message.body())) + ", number " + ++served);
                                } catch (Exception error) {
                                    message.fail(500, error.toString());
                                }
                            }))
                    .completion();
        }

        @Override
        public Future<?> stop() {
            loop.close();
            return Future.succeededFuture();
        }
    }

    private Promise<String> loadName(int id) {
        notePlace();
        asked.countDown();
        return name.promise().tap(loaded -> notePlace()).map(loaded -> loaded + id);
    }

    private void notePlace() {
        places.add(Vertx.currentContext());
        places.add(Thread.currentThread());
    }

    private Promise<String> greet(int id) {
        return Promise.from(
                vertx.eventBus().<String>request("greet", id).map(Message::body).toCompletionStage());
    }

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void h2_bodiesAndHandlersRunInTheVerticlesContextAndOnItsThread() throws Exception {
        Set<Object> home = ConcurrentHashMap.newKeySet();
        vertx.deployVerticle(new Greeter() {
                    @Override
                    public Future<?> start() {
                        home.addAll(List.of(context, Thread.currentThread()));
                        return super.start();
                    }
                })
                .await();
        Promise<String> first = greet(7);
        asked.await();
        name.resolve("user");
        assertThat(first.join()).isEqualTo("Hello user7, number 1");
        assertThat(greet(8).join()).isEqualTo("Hello user8, number 2");
        assertThat(places).isEqualTo(home);
    }

    @Test
    void h4_undeployingCancelsTheBodiesThatWait() throws Exception {
        String deployment = vertx.deployVerticle(new Greeter()).await();
        Promise<String> greeting = greet(7);
        asked.await();
        vertx.undeploy(deployment).await();
        assertThatThrownBy(greeting::join)
                .isInstanceOf(ReplyException.class)
                .hasMessageContaining("closed before this promise settled");
    }
}
