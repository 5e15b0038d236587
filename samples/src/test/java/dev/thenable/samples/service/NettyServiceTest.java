package dev.thenable.samples.service;

import static dev.thenable.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.netty.NettyFutures;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.UnhandledRejectionException;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NettyServiceTest {
    private static final int PATIENCE_SECONDS = 20;
    private static final Duration NEVER = ofHours(1);
    private static final String PASSWORD = "for-one-test";

    /** With a price and a discount of 10 each. */
    private static final Reply QUOTE = Reply.total(110);

    private final Deque<Service> servers = new ArrayDeque<>();
    private final BlockingQueue<Resolver<Reply>> heldCalls = new LinkedBlockingQueue<>();
    private final Queue<String> log = new ConcurrentLinkedQueue<>();
    private final Queue<Throwable> reports = new ConcurrentLinkedQueue<>();

    /** When both calls of a request fail at once, the second error is reported: by the scope (A4), or in transit (E3). */
    private Predicate<Throwable> isSecondFailure = report -> false;

    @AfterEach
    void stopServers() {
        servers.forEach(Service::close);
        assertThat(reports)
                .map(report -> report instanceof UnhandledRejectionException ? report.getCause() : report)
                .allMatch(isSecondFailure);
    }

    @Test
    void h2_everyStepOfARequestRunsOnItsChannelsThread() {
        Map<String, Channel> channels = new ConcurrentHashMap<>();
        Queue<Boolean> onOwnThread = new ConcurrentLinkedQueue<>();
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        Set<String> failedOnce = ConcurrentHashMap.newKeySet();
        var backend = backend((channel, request) -> Promise.resolve(
                failedOnce.add(request.uri()) ? new Reply(500, "Failing as planned.") : Reply.total(10)));
        var quotes = new NettyQuotes(Load.BASKET, backend, backend, NEVER, (id, customer, message) -> {
            onOwnThread.add(requireNonNull(channels.get(id)).eventLoop().inEventLoop());
            threads.add(Thread.currentThread());
        });
        Service service = serve(null, (channel, request) -> {
            channels.put(request.headers().get(Loopback.ID_HEADER), channel);
            return quotes.answer(channel, request);
        });

        assertThat(new Load(service.uri()).send(20, 10).join()).containsOnly(QUOTE);

        assertThat(onOwnThread)
                .as("accepted, failed once, priced")
                .hasSize(3 * 20)
                .containsOnly(true);
        assertThat(threads).hasSize(2);
    }

    @Test
    void c3_aClientThatDisconnectsCancelsBothCallsToTheBackEnd() throws Exception {
        Service service = quotes(holdingBackend(), NEVER);
        List<Resolver<Reply>> calls;
        try (Socket client = connect(service)) {
            send(client, "/quote/1", "keep-alive");
            calls = takeCalls(2);
        }

        awaitCancelled(calls);
        assertThat(service.drain(ofSeconds(PATIENCE_SECONDS))).isTrue();
        assertThat(heldCalls).as("retries").isEmpty();
    }

    @Test
    void a3_aClientThatLeavesJustAsItsAnswerArrivesCausesNoReport() throws Exception {
        Service service = serve(null, (channel, request) -> {
            Resolver<Reply> answer = Promise.resolver();
            channel.eventLoop().execute(() -> {
                answer.resolve(QUOTE);
                var unused = channel.pipeline().fireChannelInactive().close();
            });
            return answer.promise();
        });
        try (Socket client = connect(service)) {
            send(client, "/quote/1", "keep-alive");
            assertThat(readAll(client)).isEmpty();
        }

        service.close();
        assertThat(reports).isEmpty();
    }

    @Test
    void a3_aCallThatIsCancelledJustAsItConnectsCausesNoReport() throws Exception {
        var call = new AtomicReference<Promise<Reply>>();
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var backend = new NettyClient(
                    uriOf(silent.getLocalSocketAddress()),
                    tlsThatOnConnecting(() -> call.get().cancel()));
            Service service = serve(null, (channel, request) -> {
                call.set(backend.get(channel, "/1", "r1"));
                return call.get().catchError(CancellationException.class, cancelled -> QUOTE);
            });

            assertThat(get(service, "/")).isEqualTo(QUOTE);

            try (Socket accepted = silent.accept()) {
                accepted.setSoTimeout(PATIENCE_SECONDS * 1000);
                readAll(accepted); // until the call has closed its connection
            }
            service.close();
            assertThat(reports).isEmpty();
        }
    }

    @Test
    void aBackEndThatHangsTimesOutAndLosesItsConnections() throws Exception {
        Service service = quotes(holdingBackend(), ofMillis(50));

        isSecondFailure = TimeoutException.class::isInstance;

        // On a busy machine every attempt may time out before it reaches the back end.
        eventually().until(() -> {
            assertThat(get(service, "/quote/1")).isEqualTo(Reply.BACKEND_TIMED_OUT);
            return !heldCalls.isEmpty();
        });

        assertThat(log)
                .filteredOn(line -> line.contains("TimeoutException"))
                .hasSizeGreaterThanOrEqualTo(Quotes.ATTEMPTS);
        awaitCancelled(List.copyOf(heldCalls));
    }

    @Test
    void aBackEndThatFailsHangsUpOrIsDownGives502() throws Exception {
        isSecondFailure = report -> report instanceof IOException || report instanceof TimeoutException;
        NettyClient failing = backend((channel, request) -> {
            throw new IllegalStateException("as planned");
        });
        NettyClient hangingUp = backend(
                (channel, request) -> NettyFutures.fromNetty(channel.close()).map(closed -> QUOTE));
        assertThat(get(quotes(failing, NEVER), "/quote/1")).isEqualTo(Reply.BACKEND_FAILED);
        assertThat(get(quotes(hangingUp, NEVER), "/quote/1")).isEqualTo(Reply.BACKEND_FAILED);

        // Bound, so that nobody else has the port, but not listening.
        try (Socket down = new Socket()) {
            down.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            var refusing = new NettyClient(uriOf(down.getLocalSocketAddress()), null);
            assertThat(get(quotes(refusing, ofSeconds(1)), "/quote/1")).matches(Load::isCleanError);
        }
    }

    @Test
    void aWrongPathGetsTheUsage() throws Exception {
        assertThat(get(quotes(holdingBackend(), NEVER), "/quote/x")).isEqualTo(Endpoint.USAGE);
    }

    @Test
    void requestsSentAheadAreAnsweredInOrder() throws Exception {
        Service service = serve(
                null,
                (channel, request) -> Promise.sleep(ofMillis(request.uri().equals("/slow") ? 20 : 0))
                        .map(slept -> new Reply(200, request.uri())));
        try (Socket client = connect(service)) {
            send(client, "/slow", "keep-alive");
            send(client, "/fast", "close");
            assertThat(readAll(client)).containsSubsequence("/slow", "/fast");
        }
    }

    @Test
    void aClientThatSendsTooFarAheadIsDropped() throws Exception {
        try (Socket client = connect(quotes(holdingBackend(), NEVER))) {
            for (int i = 0; i <= NettyServer.MAX_PIPELINED; i++) {
                send(client, "/quote/1", "keep-alive");
            }
            assertThat(readAll(client)).isEmpty();
        }
    }

    @Test
    void h4_drainingAnswersTheAcceptedRequestAndRefusesNewOnes() throws Exception {
        Service service = quotes(holdingBackend(), NEVER);
        Promise<Reply> accepted = new Load(service.uri()).get("/quote/1", "r1");
        List<Resolver<Reply>> calls = takeCalls(2);

        Promise<Boolean> drained = Promise.blocking(() -> service.drain(ofSeconds(PATIENCE_SECONDS)));
        eventually().until(() -> get(service, "/").equals(Reply.CLOSING));
        calls.forEach(call -> call.resolve(Reply.total(10)));

        assertThat(accepted.join()).isEqualTo(QUOTE);
        assertThat(drained.join()).isTrue();
    }

    @Test
    void l1_aRequestThatOutlastsTheGraceIsCancelled() throws Exception {
        Service service = quotes(holdingBackend(), NEVER);
        try (Socket client = connect(service)) {
            send(client, "/quote/1", "keep-alive");
            List<Resolver<Reply>> calls = takeCalls(2);

            assertThat(service.drain(ofMillis(1))).isFalse();

            awaitCancelled(calls);
            service.close();
            assertThat(readAll(client)).isEmpty();
        }
    }

    @Test
    void tlsServesAndCallsWithATrustedCertificateOnly(@TempDir Path dir) throws Exception {
        KeyStore store = selfSignedForLoopback(dir.resolve("loopback.p12"));
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SslContext serverTls = SslContextBuilder.forServer(keys).build();
        SslContext clientTls = SslContextBuilder.forClient().trustManager(trust).build();
        URI backend = serve(serverTls, (channel, request) -> Promise.resolve(Reply.total(10)))
                .uri();

        Service service = serve(serverTls, handler(new NettyClient(backend, clientTls), NEVER));
        var jdkTls = SSLContext.getInstance("TLS");
        jdkTls.init(null, trust.getTrustManagers(), null);
        try (Socket client = jdkTls.getSocketFactory()
                .createSocket(service.uri().getHost(), service.uri().getPort())) {
            client.setSoTimeout(PATIENCE_SECONDS * 1000);
            send(client, "/quote/1", "close");
            assertThat(readAll(client)).startsWith("HTTP/1.1 200").endsWith(QUOTE.body());
        }

        isSecondFailure = IOException.class::isInstance;
        var distrusting = new NettyClient(backend, SslContextBuilder.forClient().build());
        assertThat(get(quotes(distrusting, NEVER), "/quote/1")).isEqualTo(Reply.BACKEND_FAILED);
        assertThat(log).anyMatch(line -> line.contains("SSLHandshakeException"));
    }

    private static KeyStore selfSignedForLoopback(Path file) throws Exception {
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-validity",
                        "1",
                        "-dname",
                        "CN=loopback",
                        "-ext",
                        "san=ip:127.0.0.1,ip:::1",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        file.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
        return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    }

    /** The action runs after the connection's future has completed, and before the loop has heard of that. */
    private static SslContext tlsThatOnConnecting(Runnable action) throws Exception {
        return new JdkSslContext(
                SSLContext.getDefault(),
                true,
                null,
                IdentityCipherSuiteFilter.INSTANCE,
                null,
                ClientAuth.NONE,
                null,
                false) {
            @Override
            protected SslHandler newHandler(ByteBufAllocator allocator, String host, int port, boolean startTls) {
                return new SslHandler(newEngine(allocator, host, port)) {
                    @Override
                    public void channelActive(ChannelHandlerContext context) throws Exception {
                        action.run();
                        super.channelActive(context);
                    }
                };
            }
        };
    }

    private static URI uriOf(SocketAddress address) {
        return URI.create("http://" + NetUtil.toSocketAddressString((InetSocketAddress) address));
    }

    private Service serve(@Nullable SslContext tls, NettyServer.Handler handler) {
        servers.push(new NettyServer(2, tls, (channel, request) -> {
            EventLoop.current().setErrorHandler(reports::add);
            return handler.answer(channel, request);
        }));
        return servers.element();
    }

    private NettyClient backend(NettyServer.Handler handler) {
        return new NettyClient(serve(null, handler).uri(), null);
    }

    /** Answers when the test says so. A call is cancelled when the service closes its connection. */
    private NettyClient holdingBackend() {
        return backend((channel, request) -> Promise.create(call -> {
            call.onCancel(() -> {}); // without a hook, losing its consumer would not cancel it (C2)
            heldCalls.add(call);
        }));
    }

    private NettyQuotes handler(NettyClient backend, Duration timeout) {
        return new NettyQuotes(Load.BASKET, backend, backend, timeout, (id, customer, message) -> log.add(message));
    }

    private Service quotes(NettyClient backend, Duration timeout) {
        return serve(null, handler(backend, timeout));
    }

    private List<Resolver<Reply>> takeCalls(int count) throws InterruptedException {
        List<Resolver<Reply>> calls = new ArrayList<>();
        while (calls.size() < count) {
            calls.add(requireNonNull(heldCalls.poll(PATIENCE_SECONDS, SECONDS), "No call reached the back end"));
        }
        return calls;
    }

    private static void awaitCancelled(List<Resolver<Reply>> calls) {
        eventually().until(() -> calls.stream().allMatch(call -> call.promise().state() == Promise.State.CANCELLED));
    }

    private static Reply get(Service service, String path) {
        return new Load(service.uri()).get(path, "r1").join();
    }

    private static Socket connect(Service service) throws IOException {
        Socket client = new Socket(service.uri().getHost(), service.uri().getPort());
        client.setSoTimeout(PATIENCE_SECONDS * 1000);
        return client;
    }

    private static void send(Socket client, String path, String connection) throws IOException {
        String request = "GET " + path + " HTTP/1.1\r\nHost: loopback\r\nConnection: " + connection + "\r\n\r\n";
        client.getOutputStream().write(request.getBytes(UTF_8));
    }

    private static String readAll(Socket client) throws IOException {
        return new String(client.getInputStream().readAllBytes(), UTF_8);
    }
}
