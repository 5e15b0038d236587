package dev.thenable.net;

import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.loop.internal.support.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Closes connections without destroying what was written to them (N3). The system resets a closed connection that has
 * input, or gets some later, and drops what it had yet to send. So this ends the output, and discards the input until
 * the peer has closed too or a limit is reached.
 *
 * <p>That outlasts the socket's loop and takes real time, so it has a thread and a selector of its own, but only while a
 * connection lingers. Any thread may call it. Its lock guards its fields.
 */
final class Lingering {
    static final Lingering SHARED = new Lingering(Duration.ofSeconds(5), Duration.ofSeconds(15), 1024);

    private static final int MAX_DISCARDED_BYTES = 16 << 20;
    private static final long CHECK_MILLIS = 100;
    private static final long MAX_SILENCE_AT_EXIT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MAX_EXIT_DELAY_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final long maxNanos;
    private final int maxConnections;
    private final Thread exitHook = Threads.service("thenable-socket-exit", this::delayExit);

    /** The oldest is first. */
    private final Set<Connection> connections = new LinkedHashSet<>();

    private long maxSilenceNanos;
    private long lastAdded;
    private @Nullable Selector selector;

    Lingering(Duration maxSilence, Duration maxTime, int maxConnections) {
        this.maxSilenceNanos = maxSilence.toNanos();
        this.maxNanos = maxTime.toNanos();
        this.maxConnections = maxConnections;
    }

    /** Takes over a non-blocking channel that nothing else reads or writes any more. */
    void close(SocketChannel channel) {
        Connection connection = new Connection(channel);
        try {
            boolean wantsReset = channel.getOption(StandardSocketOptions.SO_LINGER) == 0;
            if (!wantsReset && connection.discardInput()) {
                channel.shutdownOutput();
                add(connection);
                return;
            }
        } catch (IOException peerGoneOrNoSelector) {
            // Nothing more can be done for the bytes.
        }
        connection.close();
    }

    private synchronized void add(Connection connection) throws IOException {
        Selector running = selector != null ? selector : start();
        connection.channel.register(running, SelectionKey.OP_READ, connection);
        connections.add(connection);
        lastAdded = connection.began;
        if (connections.size() > maxConnections) {
            end(connections.iterator().next());
        }
        running.wakeup();
    }

    private synchronized void end(Connection connection) {
        connections.remove(connection);
        connection.close();
        notifyAll();
    }

    private Selector start() throws IOException {
        Selector opened = Selector.open();
        WaitingThreads.POOL.execute(() -> watch(opened));
        selector = opened;
        try {
            Runtime.getRuntime().addShutdownHook(exitHook);
        } catch (IllegalStateException | SecurityException exitingOrForbidden) {
            // Then the connections linger for as long as the JVM lasts.
        }
        return opened;
    }

    /** The hook goes, since the JVM would keep this library's class loader for it. */
    @SuppressWarnings("ReferenceEquality") // a later selector may have taken its place
    private synchronized void stop(Selector opened) {
        if (selector != opened) {
            return;
        }
        selector = null;
        List.copyOf(connections).forEach(this::end); // there are some only if watching has failed
        try {
            Runtime.getRuntime().removeShutdownHook(exitHook);
        } catch (IllegalStateException | SecurityException exitingOrForbidden) {
            // It has nothing left to wait for.
        }
    }

    private void watch(Selector opened) {
        try (opened) {
            try {
                do {
                    opened.select(this::discardInput, CHECK_MILLIS);
                } while (endOverdue(opened));
            } finally {
                stop(opened);
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private void discardInput(SelectionKey key) {
        if (key.attachment() instanceof Connection connection && !connection.discardInput()) {
            end(connection);
        }
    }

    /** Returns whether to go on. It does for a moment after the last connection, or each short one would pay for a start. */
    private synchronized boolean endOverdue(Selector opened) {
        long now = System.nanoTime();
        connections.stream()
                .filter(each -> now - each.lastInput >= maxSilenceNanos || now - each.began >= maxNanos)
                .toList()
                .forEach(this::end);
        boolean idle = connections.isEmpty() && TimeUnit.NANOSECONDS.toMillis(now - lastAdded) >= CHECK_MILLIS;
        if (idle) {
            stop(opened);
        }
        return !idle;
    }

    private synchronized void delayExit() {
        maxSilenceNanos = MAX_SILENCE_AT_EXIT_NANOS;
        long deadline = System.nanoTime() + MAX_EXIT_DELAY_NANOS;
        try {
            for (long left; !connections.isEmpty() && (left = deadline - System.nanoTime()) > 0; ) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException hurried) {
            Thread.currentThread().interrupt();
        }
    }

    /** Read by the thread that closes it, and from then on by the one that watches. */
    private static final class Connection {
        final SocketChannel channel;
        final long began = System.nanoTime();
        long lastInput = began;
        private int discarded;

        Connection(SocketChannel channel) {
            this.channel = channel;
        }

        /** Returns whether to go on lingering. */
        boolean discardInput() {
            try {
                int count;
                while ((count = Transfers.discard(channel)) > 0 && (discarded += count) < MAX_DISCARDED_BYTES) {
                    lastInput = System.nanoTime();
                }
                return count == 0;
            } catch (IOException peerGone) {
                return false;
            }
        }

        void close() {
            try {
                channel.close();
            } catch (IOException ignored) {
                // The descriptor is released all the same, and the socket's user has moved on.
            }
        }
    }
}
