package dev.thenable.io;

import io.vavr.control.Option;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What one call of a reader wants from the front of the unread bytes. */
interface Cut<T> {
    /**
     * Takes it, or returns null and leaves the position alone if more must arrive first.
     *
     * @param offset how many bytes of the input came before these
     * @param ended whether no more will arrive. Null is then no answer.
     */
    @Nullable
    T from(ByteBuffer unread, long offset, boolean ended) throws IOException;

    static Cut<byte[]> exactly(int count) {
        return (unread, offset, ended) -> {
            if (unread.remaining() >= count) {
                return take(unread, count);
            }
            if (ended) {
                throw new EOFException("The input ended after " + unread.remaining() + " of the " + count
                        + " bytes that readExactly asked for. The sender stopped early, or the count is wrong.");
            }
            return null;
        };
    }

    /** Whatever has arrived, or none at the end. */
    static Cut<Option<byte[]>> atMost(int count) {
        return (unread, offset, ended) -> {
            if (unread.hasRemaining()) {
                return Option.some(take(unread, Math.min(unread.remaining(), count)));
            }
            return ended ? Option.none() : null;
        };
    }

    private static byte[] take(ByteBuffer unread, int count) {
        byte[] bytes = new byte[count];
        unread.get(bytes);
        return bytes;
    }
}
