package dev.thenable.samples.service;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The JDK's HTTP server on a free loopback port, set up for hundreds of connections, and a client for it. */
final class Loopback implements AutoCloseable {
    static final String ID_HEADER = "X-Request-Id";

    /** The default of 50 drops connections that arrive in a burst, and each is tried again only a second later. */
    private static final int BACKLOG = 1024;

    private final ExecutorService threads = Executors.newFixedThreadPool(2);
    private final HttpServer server;

    Loopback(HttpHandler handler) throws IOException {
        // The JDK reads these when a process makes its first server. Without the first, a body waits 40 ms for the
        // acknowledgement of its headers. Without the second, idle connections past 200 are closed under their clients.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxIdleConnections", Integer.toString(BACKLOG));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), BACKLOG);
        server.createContext("/", handler);
        server.setExecutor(threads);
        server.start();
    }

    URI uri() {
        String host = server.getAddress().getAddress().getHostAddress();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + server.getAddress().getPort());
    }

    static HttpClient client() {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
    }

    static CompletableFuture<HttpResponse<String>> get(HttpClient client, URI uri, String requestId) {
        return client.sendAsync(
                HttpRequest.newBuilder(uri).header(ID_HEADER, requestId).build(), HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
