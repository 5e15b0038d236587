package dev.thenable.samples.service;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;

/** The service's client for one back end. */
record Backend(String name, URI uri, HttpClient client) {
    Backend(String name, URI uri) {
        this(name, uri, Loopback.client());
    }

    /** Cancelling the future closes its connection. */
    CompletableFuture<HttpResponse<String>> get(int customer, String requestId) {
        return Loopback.get(client, uri.resolve("/" + customer), requestId);
    }

    String read(HttpResponse<String> response) throws IOException {
        if (response.statusCode() != 200) {
            throw new IOException("The " + name + " back end answered " + response.statusCode());
        }
        return response.body();
    }
}
