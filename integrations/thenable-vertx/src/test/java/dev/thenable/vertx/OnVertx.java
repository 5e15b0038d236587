package dev.thenable.vertx;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.vertx.core.AbstractVerticle;
import io.vertx.core.Context;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;

/** A Vert.x for each test. The tests use only what versions 4.5 and 5 have in common. */
abstract class OnVertx {
    final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));

    @AfterEach
    void closeVertx() throws Exception {
        get(vertx.close());
    }

    static <T> T get(Future<T> future) throws Exception {
        return future.toCompletionStage().toCompletableFuture().get(40, SECONDS);
    }

    /** Returns the context of a new verticle. */
    Context deploy(DeploymentOptions options) throws Exception {
        var started = new CompletableFuture<Context>();
        var verticle = new AbstractVerticle() {
            @Override
            public void start() {
                started.complete(context);
            }
        };
        get(vertx.deployVerticle(verticle, options));
        return started.get();
    }

    static <T> T callIn(Context context, Callable<T> code) throws Exception {
        var result = new CompletableFuture<T>();
        context.runOnContext(unused -> {
            try {
                result.complete(code.call());
            } catch (Throwable error) {
                result.completeExceptionally(error);
            }
        });
        return result.get(40, SECONDS);
    }

    /** As Vert.x does for each request. */
    static Context duplicate(Context context) throws Exception {
        var method = context.getClass().getMethod("duplicate");
        method.setAccessible(true);
        return (Context) method.invoke(context);
    }
}
