package dev.thenable.samples.service;

import static java.time.Duration.ofMillis;

import com.sun.net.httpserver.HttpExchange;
import java.nio.file.Path;
import java.time.Duration;

/** What each version of the service does. */
interface Quotes {
    int ATTEMPTS = 3;
    Duration FIRST_BACKOFF = ofMillis(10);

    /** Returns at once, and answers the request later, exactly once. */
    void serve(Request request);

    /** Lets the requests under way finish, and says whether all did. Stop the intake first. */
    boolean closeGracefully(Duration grace) throws InterruptedException;

    record Request(String id, int customer, HttpExchange exchange) {}

    /** The timeout is that of one attempt on one back end. */
    record Setup(Path basket, Backend prices, Backend discounts, Duration timeout, Log log) {}

    /** Any thread may write to it. */
    interface Log {
        void line(String requestId, int customer, String message);
    }
}
