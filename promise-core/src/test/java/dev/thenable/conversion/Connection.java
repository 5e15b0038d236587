package dev.thenable.conversion;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;

/** A pipelined connection to a store of counters. One I/O thread gives the replies, in the order of the requests. */
final class Connection implements AutoCloseable {
    static final String BROKEN_KEY = "broken";
    static final String PING_KEY = "ping";

    private record Request(String key, String newValue, BiConsumer<String, Throwable> callback) {}

    /** What the store has been asked, in order. */
    final Queue<String> served = new ConcurrentLinkedQueue<>();

    private final ExecutorService ioThread = Executors.newSingleThreadExecutor(task -> new Thread(task, "client-io"));
    private final Queue<Request> unanswered = new ConcurrentLinkedQueue<>();
    private final Map<String, String> store = new HashMap<>();
    private final Semaphore pings = new Semaphore(0);
    private final boolean answersAtOnce;
    private volatile boolean shutDown;

    private Connection(boolean answersAtOnce) {
        this.answersAtOnce = answersAtOnce;
    }

    static Connection answeringAtOnce() {
        return new Connection(true);
    }

    static Connection answeringWhenTold() {
        return new Connection(false);
    }

    void read(String key, BiConsumer<String, Throwable> callback) {
        send(new Request(key, null, callback));
    }

    void write(String key, int value, BiConsumer<String, Throwable> callback) {
        send(new Request(key, String.valueOf(value), callback));
    }

    private void send(Request request) {
        if (shutDown) {
            request.callback.accept(null, new IOException("shut down"));
            return;
        }
        unanswered.add(request);
        if (request.key.equals(PING_KEY)) {
            pings.release();
        }
        if (answersAtOnce) {
            answer();
        }
    }

    void awaitPing() throws InterruptedException {
        assertThat(pings.tryAcquire(20, SECONDS)).as("a ping was sent").isTrue();
    }

    /** Replies in one burst to all that has been sent so far. */
    synchronized void answer() {
        List<Request> burst = new ArrayList<>();
        for (Request request; (request = unanswered.poll()) != null; ) {
            burst.add(request);
        }
        ioThread.execute(() -> burst.forEach(this::serve));
    }

    private void serve(Request request) {
        if (shutDown) {
            request.callback.accept(null, new IOException("shut down"));
            return;
        }
        served.add(request.newValue == null ? "read " + request.key : "write " + request.key + "=" + request.newValue);
        if (request.key.equals(BROKEN_KEY)) {
            request.callback.accept(null, new IOException("no such key"));
            return;
        }
        if (request.newValue != null) {
            store.put(request.key, request.newValue);
        }
        request.callback.accept(store.getOrDefault(request.key, "0"), null);
    }

    /** Fails the requests that have no reply yet, and all later ones. */
    void shutDown() {
        shutDown = true;
        answer();
    }

    @Override
    public void close() {
        ioThread.shutdownNow();
    }
}
