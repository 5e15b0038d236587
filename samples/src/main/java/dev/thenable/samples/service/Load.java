package dev.thenable.samples.service;

import static java.time.Duration.ofMinutes;

import dev.thenable.promise.Promise;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** The service's customers. Customer 17 sends one request, with the id {@code r17}. */
final class Load {
    static final String BASKET = "3\n4\n5\n";
    private static final int PIECES = 12;
    private static final Duration PATIENCE = ofMinutes(1);

    private final HttpClient client = Loopback.client();
    private final URI service;

    Load(URI service) {
        this.service = service;
    }

    /** No two customers have the same one. */
    static Reply rightAnswer(int customer) {
        return Reply.total(PIECES * FakeBackend.price(customer) - FakeBackend.discount(customer));
    }

    static boolean isCleanError(Reply reply) {
        return reply.equals(Reply.BACKEND_FAILED) || reply.equals(Reply.BACKEND_TIMED_OUT);
    }

    /** The replies to customers 0, 1, 2 and so on. */
    Promise<List<Reply>> send(int requests, int atOnce) {
        return Promise.mapConcurrent(
                IntStream.range(0, requests).boxed().toList(),
                atOnce,
                customer -> get("/quote/" + customer, "r" + customer));
    }

    /** A request that gets no response yields status 0. */
    Promise<Reply> get(String path, String requestId) {
        return Promise.from(Loopback.get(client, service.resolve(path), requestId))
                .timeout(PATIENCE)
                .map(response -> new Reply(response.statusCode(), response.body()))
                .catchError(error -> new Reply(0, error.toString()));
    }
}
