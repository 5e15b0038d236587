package dev.thenable.net;

import dev.thenable.io.internal.ReturnedBytes;
import dev.thenable.io.internal.ReturnedBytes.Span;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadPendingException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A socket's reads. A read goes to the selector first when a system call would most likely find nothing: a wrong guess
 * costs one turn of the loop. The fields are guarded by the lock of {@link #reads}, unless they say.
 */
final class SocketInput {
    /** Then a read waits for the loop's next turn, since one call of a reader may make any number of them (N2). */
    private static final int MAX_READS_WITHOUT_WAITING = 64;

    /** How often to wait first for a reply, once one was not there yet, before trying at once again. */
    private static final int REPLIES_TO_WAIT_FOR = 32;

    private final SocketChannel channel;
    private final AtomicBoolean closed;
    private final Operations reads;
    private final ReturnedBytes returned = new ReturnedBytes();

    /** The last read was told to wait. The next one never is without looking, even if that wait was given up. */
    private boolean waited = true;

    /** The last read got less than it had room for. */
    private boolean drained;

    private int readsWithoutWaiting;
    private int repliesToWaitFor;

    /** Any thread, with no lock: it is only a hint. */
    private boolean wroteSinceRead;

    /** Any thread. The reader may then hold bytes that a plain read would skip. */
    private volatile boolean readerHasRead;

    SocketInput(SocketChannel channel, AtomicBoolean closed) {
        this.channel = channel;
        this.closed = closed;
        this.reads = new Operations(channel, SelectionKey.OP_READ);
    }

    Promise<Integer> read(ByteBuffer into) {
        if (readerHasRead) {
            throw new IllegalStateException("This socket's reader has read ahead, so read() would skip bytes."
                    + " Go on with reader().readExactly(count) or reader().chunks().");
        }
        return reads.add(new Read(into));
    }

    /** Returns the count, -1 at the end, or 0 if the caller must wait for {@link #whenReadable}. */
    int readNow(ByteBuffer into) throws IOException {
        synchronized (reads) {
            int count = fill(into);
            returned.take(count);
            if (count > 0 && !readerHasRead) {
                readerHasRead = true;
            }
            return count;
        }
    }

    private int fill(ByteBuffer into) throws IOException {
        if (closed.get()) {
            throw new ClosedChannelException();
        }
        if (returned.size() == 0) {
            return readChannel(into);
        }
        int count = Math.min(returned.size(), into.remaining());
        returned.copyTo(into);
        return count;
    }

    private int readChannel(ByteBuffer into) throws IOException {
        boolean isReply = wroteSinceRead && !waited;
        wroteSinceRead = false;
        int room = Math.min(into.remaining(), Transfers.MAX_BYTES);
        boolean looks = waited || !shouldWaitFirst(isReply);
        int count = looks ? Transfers.read(channel, into) : 0;
        drained = count > 0 && count < room;
        waited = count == 0;
        readsWithoutWaiting = waited ? 0 : readsWithoutWaiting + 1;
        if (waited && looks && isReply) {
            repliesToWaitFor = REPLIES_TO_WAIT_FOR;
        }
        return count;
    }

    private boolean shouldWaitFirst(boolean isReply) {
        if (isReply && repliesToWaitFor > 0) {
            repliesToWaitFor--;
            return true;
        }
        return drained || readsWithoutWaiting >= MAX_READS_WITHOUT_WAITING;
    }

    /** Takes no bytes, so cancelling it loses none (N1). */
    Promise<?> whenReadable() {
        return reads.<@Nullable Void>add(new Readiness());
    }

    void noteWrite() {
        wroteSinceRead = true;
    }

    void failAll() {
        reads.failAll();
    }

    private final class Read implements Taking<Integer> {
        private final ByteBuffer into;
        private final int start;
        private int count;
        private List<Span> spans = List.of();

        Read(ByteBuffer into) {
            this.into = into;
            this.start = into.position();
        }

        @Override
        public boolean attempt() throws IOException {
            count = fill(into);
            spans = returned.take(count);
            return count != 0;
        }

        /** Nobody has been told that the read is done, so its bytes are still in the buffer. */
        @Override
        public void giveBack() {
            if (count > 0) {
                byte[] bytes = new byte[count];
                into.duplicate().clear().get(start, bytes);
                returned.putBack(spans, ByteBuffer.wrap(bytes));
                if (into.position() == start + count) {
                    into.position(start);
                }
            }
        }

        @Override
        public Integer value() {
            return count;
        }

        @Override
        public void joinQueue() {
            throw new SecondRead();
        }
    }

    /** Done when it is tried for the second time, which is after one wait. */
    private final class Readiness implements Operation<@Nullable Void> {
        private int attempts;

        @Override
        public boolean attempt() {
            return ++attempts > 1 || closed.get();
        }

        @Override
        public @Nullable Void value() {
            return null;
        }
    }

    private static final class SecondRead extends ReadPendingException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            return "A read is already pending on this socket. Wait for it, or cancel it, before the next.";
        }
    }
}
