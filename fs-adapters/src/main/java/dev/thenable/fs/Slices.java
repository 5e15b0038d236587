package dev.thenable.fs;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Moves a buffer in bounded steps: the JDK copies a heap buffer into a native one as large, which its thread keeps. */
final class Slices {
    static final int MAX_BYTES = 64 * 1024;

    /** One read or write of a channel. */
    interface Transfer {
        int apply(ByteBuffer slice) throws IOException;
    }

    private Slices() {}

    /** Advances the buffer by what was moved. False at the end of the file. */
    static boolean transferNext(ByteBuffer buffer, Transfer transfer) throws IOException {
        int length = buffer.isDirect() ? buffer.remaining() : Math.min(buffer.remaining(), MAX_BYTES);
        int moved = transfer.apply(buffer.slice(buffer.position(), length));
        buffer.position(buffer.position() + Math.max(moved, 0));
        return moved >= 0;
    }
}
