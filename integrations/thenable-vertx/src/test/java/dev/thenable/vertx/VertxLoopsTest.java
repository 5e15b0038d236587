package dev.thenable.vertx;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static dev.thenable.vertx.VertxFutures.toVertx;
import static dev.thenable.vertx.VertxLoops.contextLoop;
import static dev.thenable.vertx.VertxLoops.loopOf;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncStream;
import io.vertx.core.AbstractVerticle;
import io.vertx.core.Context;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Threadless
class VertxLoopsTest extends OnVertx {
    private final AtomicReference<Context> cleanedUpIn = new AtomicReference<>();

    static class Greeter extends AbstractVerticle {
        private int served;

        @Override
        public void start() {
            vertx.eventBus().<Integer>consumer("greet", message -> {
                Promise<String> greeting = async(contextLoop(), () -> {
                    String name = await(loadName(message.body()));
                    return "Hello " + name + ", number " + ++served;
                });
                toVertx(greeting).onSuccess(message::reply).onFailure(error -> message.fail(500, error.toString()));
            });
        }
    }

    private static Promise<String> loadName(int id) {
        return Promise.sleep(ofMillis(1)).map(slept -> "user" + id);
    }

    @Test
    void aVerticleAwaitsAndReplies() throws Exception {
        get(vertx.deployVerticle(new Greeter()));
        assertThat(get(vertx.eventBus().request("greet", 7)).body()).isEqualTo("Hello user7, number 1");
        assertThat(get(vertx.eventBus().request("greet", 8)).body()).isEqualTo("Hello user8, number 2");
    }

    @Test
    void requestsShareTheLoopOfTheirVerticle() throws Exception {
        Context verticle = deploy(new DeploymentOptions());
        assertThat(callIn(duplicate(verticle), VertxLoops::contextLoop))
                .isSameAs(loopOf(verticle))
                .isNotSameAs(loopOf(deploy(new DeploymentOptions())));
    }

    @Test
    void t5_codeOfNoRequestDoesNotSeeTheOneThatRunsIt() throws Exception {
        Context verticle = deploy(new DeploymentOptions());
        EventLoop loop = loopOf(duplicate(verticle));
        AsyncStream<Context> seen = AsyncStream.from(List.of(1)).map(item -> Vertx.currentContext());
        Promise<List<Context>> read = callIn(duplicate(verticle), () -> Promise.startOn(loop, seen::toList));
        assertThat(read.join()).containsExactly(verticle);
        assertThat(async(loop, () -> Vertx.currentContext()).join()).isSameAs(verticle);
    }

    /** Returns once the body waits. Its cleanup takes a while. */
    private Promise<Void> startEndlessBody(Context context) throws Exception {
        var waiting = new CountDownLatch(1);
        Promise<Void> body = callIn(
                context,
                () -> async(contextLoop(), () -> {
                    try {
                        waiting.countDown();
                        await(Promise.sleep(ofHours(1)));
                    } finally {
                        await(Promise.sleep(ofMillis(10)));
                        cleanedUpIn.set(Vertx.currentContext());
                    }
                }));
        waiting.await();
        System.gc(); // Vert.x 4 holds close hooks weakly
        return body;
    }

    @ParameterizedTest
    @EnumSource(names = {"EVENT_LOOP", "WORKER", "VIRTUAL_THREAD"})
    void undeployingCancelsTheWorkAndWaitsForItsCleanup(ThreadingModel model) throws Exception {
        assumeTrue(model != ThreadingModel.VIRTUAL_THREAD || Runtime.version().feature() >= 21);
        Context verticle = deploy(new DeploymentOptions().setThreadingModel(model));
        Context request = duplicate(verticle);
        Promise<Void> body = startEndlessBody(request);
        get(vertx.undeploy(verticle.deploymentID()));
        assertThat(cleanedUpIn.get()).isSameAs(request);
        assertThatThrownBy(body::join).isInstanceOf(CancellationException.class);
    }

    @Test
    void closingVertxClosesTheLoopOfAContextWithoutAVerticle() throws Exception {
        Context context = vertx.getOrCreateContext();
        Promise<Void> body = startEndlessBody(context);
        get(vertx.close());
        assertThat(cleanedUpIn.get()).isSameAs(context);
        assertThatThrownBy(body::join).isInstanceOf(CancellationException.class);
    }

    @Test
    void aVerticleCanLetItsWorkFinishInStop() throws Exception {
        Resolver<String> name = Promise.resolver();
        var work = new AtomicReference<Promise<String>>();
        var stopping = new CountDownLatch(1);
        var verticle = new AbstractVerticle() {
            @Override
            public void start() {
                work.set(async(contextLoop(), () -> await(name.promise())));
            }

            @Override
            public void stop(io.vertx.core.Promise<Void> stopped) {
                EventLoop loop = contextLoop();
                vertx.executeBlocking(() -> loop.closeGracefully(ofSeconds(30))).onComplete(done -> stopped.complete());
                stopping.countDown();
            }
        };
        var undeployed = vertx.undeploy(get(vertx.deployVerticle(verticle)));
        stopping.await();
        name.resolve("finished");
        get(undeployed);
        assertThat(work.get().join()).isEqualTo("finished");
    }

    @Test
    void aLoopThatIsFirstAskedForAfterUndeployingCloses() throws Exception {
        Context verticle = deploy(new DeploymentOptions());
        get(vertx.undeploy(verticle.deploymentID()));
        EventLoop loop = loopOf(verticle);
        eventually()
                .untilAsserted(() -> assertThatThrownBy(() -> loop.execute(() -> {}))
                        .isInstanceOf(RejectedExecutionException.class));
    }

    @Test
    void anUndeployedVerticleLeavesNeitherItsLoopNorAWrapper() throws Exception {
        WeakReference<EventLoop> loop = loopOfAVerticleThatIsThenUndeployed();
        eventually().pollInterval(ofMillis(50)).until(() -> {
            System.gc();
            return loop.get() == null;
        });
        Promise<Context> carried = callIn(vertx.getOrCreateContext(), () -> Promise.blocking(Vertx::currentContext));
        assertThat(carried.join()).isNull();
    }

    private WeakReference<EventLoop> loopOfAVerticleThatIsThenUndeployed() throws Exception {
        Context verticle = deploy(new DeploymentOptions());
        var loop = new WeakReference<>(loopOf(verticle));
        get(vertx.undeploy(verticle.deploymentID()));
        return loop;
    }

    @Test
    void e6_withoutAContextTheErrorNamesTheFix() {
        assertThatThrownBy(VertxLoops::contextLoop)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("loopOf(vertx.getOrCreateContext())");
    }
}
