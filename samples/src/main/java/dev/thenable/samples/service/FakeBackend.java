package dev.thenable.samples.service;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntToLongFunction;

/** A back end on loopback that answers {@code GET /CUSTOMER} with a number, or fails or hangs as its plan says. */
final class FakeBackend implements AutoCloseable {
    enum Act {
        ANSWER,
        FAIL,
        HANG
    }

    /** A call that has arrived. Attempts count from 1 for each request id. */
    record Call(String backend, String requestId, int customer, int attempt) {}

    /** The JDK's server can't see that a caller has hung up, so past this many the oldest hung call is closed. */
    private static final int MAX_HUNG = 1000;

    private final String name;
    private final IntToLongFunction answers;
    private final Function<Call, Act> plan;
    private final Map<String, Integer> attempts = new ConcurrentHashMap<>();
    private final Deque<HttpExchange> hung = new ArrayDeque<>();
    private final Loopback server;

    private FakeBackend(String name, IntToLongFunction answers, Function<Call, Act> plan) throws IOException {
        this.name = name;
        this.answers = answers;
        this.plan = plan;
        this.server = new Loopback(this::handle);
    }

    static FakeBackend prices(Function<Call, Act> plan) throws IOException {
        return new FakeBackend("prices", FakeBackend::price, plan);
    }

    static FakeBackend discounts(Function<Call, Act> plan) throws IOException {
        return new FakeBackend("discounts", FakeBackend::discount, plan);
    }

    static long price(int customer) {
        return 100L + customer;
    }

    static long discount(int customer) {
        return 5L + customer;
    }

    /** A plan by which one call in twenty fails and one in twenty hangs: the same ones on every run. */
    static Act oneInTenGoesWrong(Call call) {
        return switch (new SplittableRandom(call.toString().hashCode()).nextInt(20)) {
            case 0 -> Act.FAIL;
            case 1 -> Act.HANG;
            default -> Act.ANSWER;
        };
    }

    Backend client() {
        return new Backend(name, server.uri());
    }

    private void handle(HttpExchange exchange) throws IOException {
        int customer = Integer.parseInt(exchange.getRequestURI().getPath().substring(1));
        String id = String.valueOf(exchange.getRequestHeaders().getFirst(Loopback.ID_HEADER));
        switch (plan.apply(new Call(name, id, customer, attempts.merge(id, 1, Integer::sum)))) {
            case ANSWER -> Reply.total(answers.applyAsLong(customer)).sendTo(exchange);
            case FAIL -> new Reply(500, "Failing as planned.").sendTo(exchange);
            case HANG -> hang(exchange);
        }
    }

    private synchronized void hang(HttpExchange exchange) {
        hung.add(exchange);
        if (hung.size() > MAX_HUNG) {
            hung.remove().close();
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
