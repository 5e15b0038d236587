package dev.thenable.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * One system call's worth of reading or writing. Given a heap buffer, the JDK copies all of it into a direct one that it
 * then keeps for the thread. That would make a large write quadratic, and cost memory for each body with a thread. So
 * heap buffers pass through a few direct ones that all threads share.
 */
final class Transfers {
    static final int MAX_BYTES = 256 * 1024;

    /** A slot is null until it is first needed, and while its buffer is in use. Any thread. */
    private static final AtomicReferenceArray<ByteBuffer> SPARE =
            new AtomicReferenceArray<>(Math.max(8, 2 * Runtime.getRuntime().availableProcessors()));

    private Transfers() {}

    static int read(SocketChannel channel, ByteBuffer into) throws IOException {
        if (into.isDirect()) {
            return channel.read(into);
        }
        ByteBuffer direct = borrow();
        try {
            int count = channel.read(direct.limit(Math.min(into.remaining(), MAX_BYTES)));
            into.put(direct.flip());
            return count;
        } finally {
            giveBack(direct);
        }
    }

    /** Reads as {@link #read} does, and keeps nothing. */
    static int discard(SocketChannel channel) throws IOException {
        ByteBuffer direct = borrow();
        try {
            return channel.read(direct);
        } finally {
            giveBack(direct);
        }
    }

    static int write(SocketChannel channel, ByteBuffer from) throws IOException {
        if (from.isDirect()) {
            return channel.write(from);
        }
        ByteBuffer direct = borrow();
        try {
            int length = Math.min(from.remaining(), MAX_BYTES);
            int count =
                    channel.write(direct.put(0, from, from.position(), length).limit(length));
            from.position(from.position() + count);
            return count;
        } finally {
            giveBack(direct);
        }
    }

    private static ByteBuffer borrow() {
        for (int tried = 0; tried < SPARE.length(); tried++) {
            int slot = slot(tried);
            ByteBuffer spare = SPARE.get(slot);
            if (spare != null && SPARE.compareAndSet(slot, spare, null)) {
                return spare.clear();
            }
        }
        return ByteBuffer.allocateDirect(MAX_BYTES);
    }

    private static void giveBack(ByteBuffer direct) {
        for (int tried = 0; tried < SPARE.length(); tried++) {
            if (SPARE.compareAndSet(slot(tried), null, direct)) {
                return;
            }
        }
    }

    /** Each thread starts at a slot of its own, so loops tend to keep their buffers. */
    private static int slot(int tried) {
        return Math.floorMod(System.identityHashCode(Thread.currentThread()) + tried, SPARE.length());
    }
}
