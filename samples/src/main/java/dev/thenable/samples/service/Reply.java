package dev.thenable.samples.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.util.concurrent.TimeoutException;

/** An HTTP response. */
record Reply(int status, String body) {
    static final Reply BACKEND_FAILED = new Reply(502, "A back end failed. Try again.");
    static final Reply BACKEND_TIMED_OUT = new Reply(504, "A back end did not answer in time. Try again.");
    static final Reply NO_QUOTE = new Reply(500, "The basket, price or discount could not be read.");
    static final Reply CLOSING = new Reply(503, "The service is closing. Try again later.");

    static Reply total(long cents) {
        return new Reply(200, Long.toString(cents));
    }

    static Reply failure(Throwable error) {
        if (error instanceof TimeoutException) {
            return BACKEND_TIMED_OUT;
        }
        boolean ofTheFile = error instanceof FileSystemException || error instanceof CharacterCodingException;
        return error instanceof IOException && !ofTheFile ? BACKEND_FAILED : NO_QUOTE;
    }

    /** Blocks, as all I/O of the JDK's server does. */
    void sendTo(HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] bytes = body.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }
}
