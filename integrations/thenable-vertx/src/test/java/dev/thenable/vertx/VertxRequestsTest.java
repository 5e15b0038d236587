package dev.thenable.vertx;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static dev.thenable.vertx.VertxFutures.fromVertx;
import static dev.thenable.vertx.VertxFutures.toVertx;
import static dev.thenable.vertx.VertxLoops.contextLoop;
import static dev.thenable.vertx.VertxLoops.loopOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.LoopStalledException;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import io.vertx.core.Context;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An HTTP server on loopback, whose requests each put their number in a context local. */
@Threadless
class VertxRequestsTest extends OnVertx {
    private static final int REQUESTS = 1_000;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private enum Fate {
        ANSWER,
        FAILURE,
        TIMEOUT,
        DISCONNECT
    }

    private record Request(int id, Fate fate, boolean threadless, int pauseMillis) {
        String expected() {
            return switch (fate) {
                case ANSWER -> "answer " + id;
                case FAILURE -> "IOException";
                case TIMEOUT -> "TimeoutException";
                case DISCONNECT -> "begun";
            };
        }
    }

    private final Queue<Object> faults = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unwound = new AtomicInteger();
    private final AtomicInteger ended = new AtomicInteger();

    @Test
    void interleavedRequestsKeepTheirLocalsAndLeaveNothing() throws Exception {
        var random = new Random(27);
        List<Request> requests = IntStream.range(0, REQUESTS)
                .mapToObj(id ->
                        new Request(id, Fate.values()[random.nextInt(4)], random.nextBoolean(), random.nextInt(4)))
                .toList();
        Context verticle = deploy(new DeploymentOptions());
        loopOf(verticle).setErrorHandler(faults::add);
        var listening = callIn(
                verticle,
                () -> vertx.createHttpServer()
                        .requestHandler(http -> new Exchange(
                                        requests.get(
                                                Integer.parseInt(http.path().substring(1))),
                                        http.response())
                                .start())
                        .listen(0, LOOPBACK.getHostAddress()));
        int port = get(listening).actualPort();

        List<String> replies = Promise.mapConcurrent(
                        requests, 32, request -> Promise.blocking(() -> ask(port, request)))
                .join();

        assertThat(replies).isEqualTo(requests.stream().map(Request::expected).toList());
        eventually().until(() -> unwound.get() == REQUESTS && ended.get() == REQUESTS);
        assertThat(loopOf(verticle).closeGracefully(ofSeconds(30))).isTrue();
        assertThat(callIn(verticle, () -> local())).isNull();
        assertThat(Promise.blocking(Vertx::currentContext).join()).isNull();
        assertThat(faults)
                .filteredOn(fault -> !(fault instanceof LoopStalledException))
                .isEmpty();
    }

    private class Exchange {
        private final Request request;
        private final HttpServerResponse response;
        private final Context context = Vertx.currentContext();

        Exchange(Request request, HttpServerResponse response) {
            this.request = request;
            this.response = response;
        }

        void start() {
            if (local() != null) {
                faults.add(request + " began as " + local());
            }
            setLocal(request.id());
            Promise<String> work = answer();
            response.setChunked(true).closeHandler(closed -> work.cancel());
            toVertx(work).onComplete(result -> {
                check(Context.isOnEventLoopThread());
                if (!response.closed()) {
                    say(
                            result.succeeded()
                                    ? result.result()
                                    : result.cause().getClass().getSimpleName());
                }
                ended.incrementAndGet();
            });
        }

        private Promise<String> answer() {
            if (!request.threadless()) {
                return WithThread.awaitThenFinish(contextLoop(), this::steps, this::finish);
            }
            return async(contextLoop(), () -> {
                try {
                    return await(steps());
                } finally {
                    finish();
                }
            });
        }

        private void finish() {
            check(Context.isOnEventLoopThread() == request.threadless());
            unwound.incrementAndGet();
        }

        private Promise<String> steps() {
            check(Context.isOnEventLoopThread() == request.threadless());
            return Promise.sleep(ofMillis(request.pauseMillis()))
                    .then(slept -> Promise.blocking(() -> check(!Context.isOnEventLoopThread())))
                    .then(checked -> fromVertx(vertx.executeBlocking(() -> local(), false)))
                    .tap(id -> check(Context.isOnEventLoopThread()))
                    .then(id -> switch (request.fate()) {
                        case ANSWER -> Promise.resolve("answer " + id);
                        case FAILURE -> fromVertx(Future.<String>failedFuture(new IOException()));
                        case TIMEOUT ->
                            fromVertx(Future.<String>future(never -> {})).timeout(ofMillis(1));
                        case DISCONNECT -> {
                            say("begun");
                            yield Promise.sleep(ofHours(1)).map(slept -> "too late");
                        }
                    });
        }

        private void say(String text) {
            response.write("=" + text + "\n");
        }

        private void check(boolean onTheRightThread) {
            if (!onTheRightThread
                    || !context.equals(Vertx.currentContext())
                    || !Integer.valueOf(request.id()).equals(local())) {
                faults.add(request + " ran as " + local() + " on " + Thread.currentThread());
            }
        }
    }

    /** The client leaves at the first line of the reply's body. */
    private static String ask(int port, Request request) throws IOException {
        try (var socket = new Socket(LOOPBACK, port)) {
            socket.setSoTimeout(40_000);
            socket.getOutputStream()
                    .write(("GET /" + request.id() + " HTTP/1.1\r\nHost: test\r\n\r\n").getBytes(UTF_8));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                    .lines()
                    .filter(line -> line.startsWith("="))
                    .findFirst()
                    .orElseThrow()
                    .substring(1);
        }
    }

    /** The two versions declare these methods in different interfaces. */
    private static Object local() {
        try {
            Context context = Vertx.currentContext();
            return context.getClass().getMethod("getLocal", Object.class).invoke(context, "id");
        } catch (ReflectiveOperationException failed) {
            throw new IllegalStateException(failed);
        }
    }

    private static void setLocal(int id) {
        try {
            Context context = Vertx.currentContext();
            context.getClass().getMethod("putLocal", Object.class, Object.class).invoke(context, "id", id);
        } catch (ReflectiveOperationException failed) {
            throw new IllegalStateException(failed);
        }
    }
}
