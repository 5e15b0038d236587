package dev.thenable.io;

import io.vavr.control.Option;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** What one call of a reader wants from the front of the unread bytes. */
interface ReadRequest<T> {
    int NEEDS_MORE = -1;

    /**
     * Returns how many bytes it wants, or {@link #NEEDS_MORE}. It leaves the position alone.
     *
     * @param offset how many bytes of the input came before these
     * @param version changes when bytes are taken or put back. Until then, a search can go on where it stopped.
     * @param ended whether no more will arrive, so that it can't ask for more
     */
    int lengthIn(ByteBuffer unread, long offset, long version, boolean ended) throws IOException;

    /** Makes the call's value of those bytes, and does not change them. */
    T valueOf(byte[] bytes);

    static ReadRequest<byte[]> exactly(int count) {
        return new ReadRequest<>() {
            @Override
            public int lengthIn(ByteBuffer unread, long offset, long version, boolean ended) throws EOFException {
                if (unread.remaining() >= count) {
                    return count;
                }
                if (ended) {
                    throw new EOFException("The input ended after " + unread.remaining() + " of the " + count
                            + " bytes that readExactly asked for. The sender stopped early, or the count is wrong.");
                }
                return NEEDS_MORE;
            }

            @Override
            public byte[] valueOf(byte[] bytes) {
                return bytes;
            }
        };
    }

    /** Whatever has arrived, or none at the end. */
    static ReadRequest<Option<byte[]>> atMost(int count) {
        return new ReadRequest<>() {
            @Override
            public int lengthIn(ByteBuffer unread, long offset, long version, boolean ended) {
                return unread.hasRemaining() || ended ? Math.min(unread.remaining(), count) : NEEDS_MORE;
            }

            @Override
            public Option<byte[]> valueOf(byte[] bytes) {
                return bytes.length == 0 ? Option.none() : Option.some(bytes);
            }
        };
    }
}
