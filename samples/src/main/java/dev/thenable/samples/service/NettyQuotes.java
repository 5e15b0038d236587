package dev.thenable.samples.service;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofSeconds;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Retry;
import dev.thenable.promise.Threadless;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;

/** The service on Netty. It reads the basket once, at the start, so a request never leaves its channel's thread. */
@Threadless
record NettyQuotes(String basket, NettyClient prices, NettyClient discounts, Duration timeout, Quotes.Log log)
        implements NettyServer.Handler {
    private static final Retry RETRY = Retry.attempts(Quotes.ATTEMPTS).backoff(Quotes.FIRST_BACKOFF, ofSeconds(1));

    static Service start(Quotes.Setup setup) throws IOException {
        var quotes = new NettyQuotes(
                Files.readString(setup.basket()),
                new NettyClient(setup.prices().uri(), null),
                new NettyClient(setup.discounts().uri(), null),
                setup.timeout(),
                setup.log());
        return new NettyServer(Runtime.getRuntime().availableProcessors(), null, quotes);
    }

    @Override
    public Promise<Reply> answer(Channel channel, HttpRequest request) {
        Matcher path = Endpoint.PATH.matcher(request.uri());
        String id = Objects.requireNonNullElseGet(
                request.headers().get(Loopback.ID_HEADER),
                () -> UUID.randomUUID().toString());
        if (!request.method().equals(HttpMethod.GET)
                || !path.matches()
                || !Endpoint.ID.matcher(id).matches()) {
            return Promise.resolve(Endpoint.USAGE);
        }
        int customer = Integer.parseInt(path.group(1));
        log.line(id, customer, "accepted");
        return Async.scope(scope -> {
            Promise<String> price = scope.own(ask(prices, channel, customer, id));
            Promise<String> discount = scope.own(ask(discounts, channel, customer, id));
            Order order = new Order(basket, await(price), await(discount));
            log.line(id, customer, "priced");
            return Reply.total(order.total());
        });
    }

    private Promise<String> ask(NettyClient backend, Channel channel, int customer, String id) {
        return Promise.retry(
                RETRY,
                () -> backend.get(channel, "/" + customer, id)
                        .timeout(timeout)
                        .map(NettyQuotes::read)
                        .tapError(error -> log.line(id, customer, backend.server() + " failed: " + error)));
    }

    private static String read(Reply reply) throws IOException {
        if (reply.status() != 200) {
            throw new IOException("The back end answered " + reply.status());
        }
        return reply.body();
    }
}
