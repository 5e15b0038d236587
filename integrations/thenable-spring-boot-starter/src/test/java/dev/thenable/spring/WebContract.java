package dev.thenable.spring;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.PATIENCE;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.slf4j.MDC;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.server.ResponseStatusException;

/** What holds for MVC and WebFlux alike, over real sockets. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class WebContract {
    /** A request with this header has a millisecond. */
    static final String HURRY = "Hurry";

    ConfigurableApplicationContext application;
    Requests requests;
    List<ILoggingEvent> log;
    private int port;

    record Response(int status, String body) {}

    abstract ConfigurableApplicationContext run();

    /** Whether the server tells Spring that a client which is only waiting has gone. */
    abstract boolean noticesDisconnects();

    @BeforeAll
    void start() {
        application = run();
        requests = application.getBean(Requests.class);
        port = application.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
        log = Boot.logFromNowOn();
    }

    @AfterAll
    void stop() {
        application.close();
    }

    Socket send(String path, String user, boolean hurry) throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout((int) PATIENCE.toMillis());
        String login = Base64.getEncoder().encodeToString((user + ":any").getBytes(UTF_8));
        String head = "GET " + path + " HTTP/1.0\r\nHost: localhost\r\nAuthorization: Basic " + login + "\r\n";
        socket.getOutputStream().write((head + (hurry ? HURRY + ": yes\r\n" : "") + "\r\n").getBytes(UTF_8));
        return socket;
    }

    static Response read(Socket socket) throws IOException {
        try (socket) {
            String text = new String(socket.getInputStream().readAllBytes(), UTF_8);
            return new Response(Integer.parseInt(text.substring(9, 12)), text.substring(text.indexOf("\r\n\r\n") + 4));
        }
    }

    Response get(String path) throws IOException {
        return read(send(path, "ann", false));
    }

    @Test
    void theValueIsTheResponse() throws Exception {
        assertThat(get("/hello/7")).isEqualTo(new Response(200, "Hello, user7"));
        assertThat(get("/items")).isEqualTo(new Response(200, "[{\"id\":1},{\"id\":2}]"));
        assertThat(get("/entity")).isEqualTo(new Response(202, "queued"));
        assertThat(get("/void")).isEqualTo(new Response(200, ""));
        requests.scripts.put("null", () -> Promise.resolve(null));
        assertThat(get("/script/null")).isEqualTo(new Response(200, ""));
    }

    @Test
    void springsExceptionHandlingSeesTheError() throws Exception {
        requests.scripts.put("missing", () -> Promise.reject(new ResponseStatusException(HttpStatus.NOT_FOUND)));
        assertThat(get("/script/missing").status()).isEqualTo(404);
    }

    @Test
    void aRequestThatEndsLetsItsWriteFinishAndSkipsTheRest() throws Exception {
        List<String> steps = new CopyOnWriteArrayList<>();
        var writing = new CompletableFuture<Void>();
        requests.scripts.put("write", () -> {
            Promise<String> work = async(() -> {
                try {
                    await(Promise.blocking(() -> {
                        writing.complete(null);
                        eventually().until(Async::isCancelled);
                        steps.add("written, interrupted: " + Thread.interrupted());
                    }));
                    await(Promise.sleep(Duration.ofHours(1)));
                    return "late";
                } finally {
                    steps.add("cleaned up");
                }
            });
            writing.join();
            return work;
        });
        try (Socket client = send("/script/write", "ann", !noticesDisconnects())) {
            writing.join();
        }
        eventually()
                .untilAsserted(() -> assertThat(steps).containsExactly("written, interrupted: false", "cleaned up"));
    }

    @Test
    void aTimeoutSparesAPromiseThatAnotherConsumerWaitsFor() throws Exception {
        Resolver<String> cached = Promise.resolver();
        CompletableFuture<String> other = cached.promise().toCompletableFuture();
        requests.scripts.put("cached", cached::promise);
        assertThat(read(send("/script/cached", "ann", true)).status()).isEqualTo(503);
        cached.resolve("loaded");
        assertThat(other.get()).isEqualTo("loaded");
    }

    @Test
    void aReportReachesTheLogWithItsRequestsMdc() throws Exception {
        requests.scripts.put("report", () -> {
            try (var mdc = MDC.putCloseable("request", "r-17")) {
                for (EventLoop loop : List.of(EventLoop.shared(), application.getBean(EventLoop.class))) {
                    loop.execute(() -> {
                        throw new IllegalStateException("lost");
                    });
                }
                return Promise.resolve("sent");
            }
        });
        get("/script/report");
        eventually().until(() -> log.size() == 2);
        assertThat(log).allSatisfy(event -> {
            assertThat(event.getThrowableProxy().getMessage()).isEqualTo("lost");
            assertThat(event.getMDCPropertyMap()).containsEntry("request", "r-17");
        });
        log.clear();
    }

    @Test
    void aThousandInterleavedRequestsKeepTheirContextsAndLeaveNothing() throws Exception {
        var random = new Random(27);
        List<Callable<Void>> clients = new ArrayList<>();
        for (int id = 0; id < 1_000; id++) {
            clients.add(client(id, random.nextInt(20)));
        }
        ExecutorService threads = Executors.newFixedThreadPool(64);
        try {
            for (Future<Void> client : threads.invokeAll(clients)) {
                client.get();
            }
        } finally {
            threads.shutdownNow();
        }

        eventually().untilAsserted(() -> assertThat(requests.running).hasValue(0));
        assertThat(requests.mixUps).isEmpty();
        for (EventLoop loop : List.of(EventLoop.shared(), application.getBean(EventLoop.class))) {
            eventually()
                    .untilAsserted(() -> assertThat(loop.dump())
                            .contains("queuedTasks=0, timers=0, channelWaits=0, suspendedBodies=0, holds=0"));
            assertThat(Promise.startOn(loop, () -> Promise.resolve(MDC.get("request")))
                            .join())
                    .isNull();
        }
        assertThat(log)
                .filteredOn(event -> event.getThrowableProxy() == null
                        || !event.getThrowableProxy().getClassName().endsWith("LoopStalledException"))
                .isEmpty();
        log.clear();
    }

    private Callable<Void> client(int id, int dice) {
        String user = "user" + id;
        String path = "/mixed/" + id + "/";
        return () -> {
            switch (dice) {
                case 0 ->
                    assertThat(read(send(path + "hang", user, true)).status()).isEqualTo(503);
                case 1, 2 -> {
                    try (Socket leaving = send(path + "hang", user, !noticesDisconnects())) {
                        eventually().until(() -> !noticesDisconnects() || requests.begun.containsKey(user));
                    }
                }
                case 3, 4, 5 ->
                    assertThat(read(send(path + "fail", user, false)).status()).isEqualTo(409);
                default -> assertThat(read(send(path + "succeed", user, false))).isEqualTo(new Response(200, user));
            }
            return null;
        };
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void shutdownDrainsAfterTheServerHasStoppedAndBeforeTheDataSourceCloses() throws Exception {
        var users = new Greetings.Users(application.getBean(JdbcTemplate.class));
        List<Promise<String>> background = new CopyOnWriteArrayList<>();
        for (EventLoop loop : List.of(EventLoop.shared(), application.getBean(EventLoop.class))) {
            background.add(async(loop, () -> {
                await(Promise.blocking(() -> eventually().until(() -> isDraining(closer))));
                return await(Promise.blocking(() -> users.nameOf(1)));
            }));
        }
        EventLoop loop = application.getBean(EventLoop.class);
        var arrived = new CompletableFuture<Void>();
        requests.scripts.put("last", () -> {
            arrived.complete(null);
            return Promise.blocking(() -> eventually().until(application::isClosed))
                    .then(closing -> async(loop, () -> "served"));
        });
        Socket last = send("/script/last", "ann", false);
        arrived.join();

        closer.start();

        assertThat(read(last)).isEqualTo(new Response(200, "served"));
        closer.join();
        assertThat(background).extracting(Promise::resultNow).containsExactly("user1", "user1");
    }

    private final Thread closer = new Thread(() -> application.close());

    private static boolean isDraining(Thread thread) {
        return List.of(thread.getStackTrace()).stream()
                .anyMatch(frame -> frame.getMethodName().equals("closeGracefully"));
    }
}
