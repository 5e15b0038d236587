package dev.thenable.samples.service;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The HTTP front of the two versions on the JDK's server: checks each request, and accepts it unless the service is closing. */
final class Endpoint implements Service {
    static final Pattern PATH = Pattern.compile("/quote/(\\d{1,9})");
    static final Pattern ID = Pattern.compile("[\\w-]{1,64}");
    static final Reply USAGE = new Reply(
            400,
            "Send GET /quote/CUSTOMER, with a number for the customer. An " + Loopback.ID_HEADER
                    + " is up to 64 letters, digits and hyphens.");

    private final Quotes quotes;
    private final Quotes.Log log;
    private final Loopback server;

    /** Guarded by this, so that no request is between the check and {@code serve} when closing begins. */
    private boolean closing;

    Endpoint(Quotes quotes, Quotes.Log log) throws IOException {
        this.quotes = quotes;
        this.log = log;
        this.server = new Loopback(this::handle);
    }

    @Override
    public URI uri() {
        return server.uri();
    }

    private void handle(HttpExchange exchange) throws IOException {
        Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
        String id = Objects.requireNonNullElseGet(
                exchange.getRequestHeaders().getFirst(Loopback.ID_HEADER),
                () -> UUID.randomUUID().toString());
        if (!exchange.getRequestMethod().equals("GET")
                || !path.matches()
                || !ID.matcher(id).matches()) {
            USAGE.sendTo(exchange);
        } else if (!accept(new Quotes.Request(id, Integer.parseInt(path.group(1)), exchange))) {
            Reply.CLOSING.sendTo(exchange);
        }
    }

    private synchronized boolean accept(Quotes.Request request) {
        if (closing) {
            return false;
        }
        log.line(request.id(), request.customer(), "accepted");
        quotes.serve(request);
        return true;
    }

    /** The intake stops first: a loop that is closing gracefully still takes tasks, and would never run out of work. */
    @Override
    public boolean drain(Duration grace) throws InterruptedException {
        synchronized (this) {
            closing = true;
        }
        return quotes.closeGracefully(grace);
    }

    @Override
    public void close() {
        server.close();
    }
}
