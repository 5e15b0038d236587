package dev.thenable.vertx;

import static dev.thenable.promise.Async.await;
import static dev.thenable.vertx.VertxFutures.fromVertx;
import static dev.thenable.vertx.VertxFutures.handlerOf;
import static dev.thenable.vertx.VertxFutures.toVertx;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vertx.core.Context;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class VertxFuturesTest extends OnVertx {
    private final Resolver<String> resolver = Promise.resolver();
    private final IOException error = new IOException("reset");

    @Test
    void aValueCrossesBothWays() {
        Promise<String> back = fromVertx(toVertx(resolver.promise()));
        resolver.resolve("value");
        assertThat(back.join()).isEqualTo("value");
    }

    @Test
    void e1_anErrorCrossesBothWaysAsItIs() throws Exception {
        Promise<String> back = callIn(vertx.getOrCreateContext(), () -> fromVertx(toVertx(resolver.promise())));
        resolver.reject(error);
        assertThatThrownBy(() -> await(back)).isSameAs(error);
        assertThatThrownBy(() -> await(fromVertx(toVertx(Promise.reject(error)))))
                .isSameAs(error);
    }

    @Test
    void aFuturesHandlersRunInTheContextOfItsRequest() throws Exception {
        Context request = duplicate(deploy(new DeploymentOptions()));
        Future<Context> seen = callIn(request, () -> toVertx(resolver.promise()).map(value -> Vertx.currentContext()));
        resolver.resolve("value");
        assertThat(get(seen)).isSameAs(request);
    }

    @Test
    void aFutureCompletesAfterItsVerticleHasGone() throws Exception {
        Context verticle = deploy(new DeploymentOptions());
        Future<String> future = callIn(verticle, () -> toVertx(resolver.promise()));
        get(vertx.undeploy(verticle.deploymentID()));
        resolver.resolve("late");
        assertThat(get(future)).isEqualTo("late");
    }

    @Test
    void aCompleteFutureOfAClosedVertxSettlesAtOnce() throws Exception {
        Future<String> future = vertx.executeBlocking(() -> "done");
        get(future);
        get(vertx.close());
        assertThat(fromVertx(future).resultNow()).isEqualTo("done");
    }

    @Test
    void c2_aTimeoutLeavesTheFutureAlone() {
        var shared = io.vertx.core.Promise.<String>promise();
        assertThatThrownBy(() -> await(fromVertx(shared.future()).timeout(ofMillis(1))))
                .isInstanceOf(TimeoutException.class);
        assertThat(shared.tryComplete("done")).isTrue();
    }

    @Test
    void b3_theFuturesOwnTimeoutStopsNoWork() throws Exception {
        resolver.onCancel(() -> {});
        Future<String> impatient = callIn(
                vertx.getOrCreateContext(), () -> toVertx(resolver.promise()).timeout(1, MILLISECONDS));
        assertThatThrownBy(() -> get(impatient)).hasCauseInstanceOf(TimeoutException.class);
        assertThat(resolver.resolve("done")).isTrue();
    }

    @Test
    void aCancelledPromiseFailsItsFuture() {
        Future<String> future = toVertx(resolver.promise());
        resolver.promise().cancel();
        assertThatThrownBy(() -> get(future)).isInstanceOf(CancellationException.class);
    }

    @Test
    void aHandlerSettlesItsResolver() {
        Promise<String> value =
                Promise.create(own -> Future.succeededFuture("value").onComplete(handlerOf(own)));
        assertThat(value.join()).isEqualTo("value");
        Future.<String>failedFuture(error).onComplete(handlerOf(resolver));
        assertThatThrownBy(() -> await(resolver.promise())).isSameAs(error);
    }
}
