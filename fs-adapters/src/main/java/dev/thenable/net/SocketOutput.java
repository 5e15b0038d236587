package dev.thenable.net;

import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A socket's writes, which reach the peer whole and in order, or end the output (N2). */
final class SocketOutput {
    /** Then a backlog waits for the loop's next turn, even if the peer keeps up with it. */
    private static final int MAX_BYTES_WITHOUT_WAITING = 8 << 20;

    /** A system call takes about as long as sending this much, however little it sends. */
    private static final int BYTES_PER_CALL = 8 << 10;

    private final SocketChannel channel;
    private final AtomicBoolean closed;
    private final Operations writes;
    private final AtomicLong queuedBytes = new AtomicLong();

    /** Since a write last had to wait, or found none before it. Under the lock of {@link #writes}. */
    private long bytesWithoutWaiting;

    /** Why the output has ended, if a write was cut short. Likewise. */
    private @Nullable String cutShort;

    /** Whether {@link #shutdown} has ended it. Likewise. */
    private boolean shutDown;

    /** Whether the system has taken any byte. Likewise. */
    private boolean sentAny;

    SocketOutput(SocketChannel channel, AtomicBoolean closed) {
        this.channel = channel;
        this.closed = closed;
        this.writes = new Operations(channel, SelectionKey.OP_WRITE);
    }

    Promise<@Nullable Void> write(ByteBuffer from) {
        return writes.<@Nullable Void>add(new Write(from));
    }

    Promise<@Nullable Void> shutdown() {
        return writes.<@Nullable Void>add(new Operation<@Nullable Void>() {
            @Override
            public boolean attempt() throws IOException {
                requireOpen();
                channel.shutdownOutput();
                shutDown = true;
                return true;
            }

            @Override
            public @Nullable Void value() {
                return null;
            }
        });
    }

    long queuedBytes() {
        return queuedBytes.get();
    }

    boolean hasSentAny() {
        synchronized (writes) {
            return sentAny;
        }
    }

    private void requireOpen() throws ClosedChannelException {
        if (closed.get()) {
            throw new ClosedChannelException();
        }
    }

    void failAll() {
        writes.failAll();
    }

    private final class Write implements Operation<@Nullable Void> {
        private final ByteBuffer from;

        /** Counted here, since the buffer is its owner's again as soon as the write is cancelled. */
        private final int size;

        private int sent;

        /** This write's share of {@link #queuedBytes}. */
        private int counted;

        private boolean queued;

        Write(ByteBuffer from) {
            this.from = from;
            this.size = from.remaining();
        }

        @Override
        public boolean attempt() throws IOException {
            if (!queued) {
                bytesWithoutWaiting = 0;
            }
            boolean mustWait = false;
            try {
                mustWait = !send();
                return !mustWait;
            } finally {
                queued = true;
                count(mustWait ? size - sent : 0);
            }
        }

        private boolean send() throws IOException {
            requireOpen();
            if (cutShort != null) {
                throw new IOException(cutShort);
            }
            if (shutDown && from.hasRemaining()) {
                throw new AfterShutdown();
            }
            while (from.hasRemaining()) {
                int count = bytesWithoutWaiting < MAX_BYTES_WITHOUT_WAITING ? Transfers.write(channel, from) : 0;
                if (count == 0) {
                    bytesWithoutWaiting = 0;
                    return false;
                }
                sent += count;
                sentAny = true;
                bytesWithoutWaiting += Math.max(count, BYTES_PER_CALL);
            }
            return true;
        }

        @Override
        public @Nullable Void value() {
            return null;
        }

        @Override
        public void joinQueue() {
            queued = true;
            count(size);
        }

        @Override
        public void abandon() {
            count(0);
            if (sent == 0 || closed.get()) {
                return;
            }
            cutShort = "This socket's output has ended, because a write was cancelled or timed out after " + sent
                    + " of its " + size + " bytes, and the peer would take what follows for the rest of it."
                    + " Close the socket, or shield() a write that must finish.";
            try {
                channel.shutdownOutput();
            } catch (IOException peerGone) {
                // Then there is nobody to tell.
            }
        }

        private void count(int unsent) {
            if (unsent != counted) {
                queuedBytes.addAndGet(unsent - counted);
                counted = unsent;
            }
        }
    }

    /** Of the type that the JDK throws here, with no message. */
    private static final class AfterShutdown extends AsynchronousCloseException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            return "This socket's output has ended. Make every write before shutdownOutput().";
        }
    }
}
