package dev.thenable.recipes;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;

/** An HTTP server on loopback for one request. The test drives it, so it is exactly as slow as the test wants. */
final class Backend implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 20_000;

    private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private Socket client;

    Backend() throws IOException {
        server.setSoTimeout(PATIENCE_MILLIS);
    }

    URI uri() {
        return URI.create("http://localhost:" + server.getLocalPort() + "/");
    }

    void awaitRequest() throws IOException {
        client = server.accept();
        client.setSoTimeout(PATIENCE_MILLIS);
        var request = new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII));
        assertThat(request.lines().takeWhile(line -> !line.isEmpty()).toList()).startsWith("GET / HTTP/1.1");
    }

    void reply(String body) throws IOException {
        send("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: " + body.length() + "\r\n\r\n" + body);
    }

    void send(String text) throws IOException {
        client.getOutputStream().write(text.getBytes(US_ASCII));
    }

    void assertClientHangsUp() throws IOException {
        assertThat(client.getInputStream().read()).isEqualTo(-1);
    }

    @Override
    public void close() throws IOException {
        server.close();
        if (client != null) {
            client.close();
        }
    }
}
