package dev.thenable.io.internal;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The bytes of reads that nobody received. They may come back in any order, and are kept in that of the input, ahead of
 * the bytes that no read has taken yet. Guarded by its owner.
 */
public final class ReturnedBytes {
    /** Of the bytes that one read took, so many came from this offset of the input. */
    public record Span(long offset, int length) {}

    private final TreeMap<Long, ByteBuffer> byOffset = new TreeMap<>();
    private int size;

    /** The offset of the first byte that no read has taken yet. */
    private long untaken;

    public int size() {
        return size;
    }

    /** {@return the offset of the next byte to be read} */
    public long offset() {
        return size == 0 ? untaken : byOffset.firstKey();
    }

    /** Copies as many as fit, and keeps them. */
    public void copyTo(ByteBuffer into) {
        for (ByteBuffer piece : byOffset.values()) {
            if (!into.hasRemaining()) {
                return;
            }
            into.put(piece.slice(0, Math.min(piece.limit(), into.remaining())));
        }
    }

    /** Notes that a read has taken the next bytes, returned or new, and says where they belong. */
    public List<Span> take(int count) {
        List<Span> spans = new ArrayList<>(1);
        int left = count;
        for (Map.Entry<Long, ByteBuffer> first; left > 0 && (first = byOffset.pollFirstEntry()) != null; ) {
            ByteBuffer piece = first.getValue();
            int length = Math.min(left, piece.limit());
            if (length < piece.limit()) {
                byOffset.put(first.getKey() + length, piece.slice(length, piece.limit() - length));
            }
            spans.add(new Span(first.getKey(), length));
            size -= length;
            left -= length;
        }
        if (left > 0) {
            spans.add(new Span(untaken, left));
            untaken += left;
        }
        return spans;
    }

    /** Undoes a {@link #take}. The bytes are not copied. */
    public void putBack(List<Span> spans, ByteBuffer bytes) {
        int start = 0;
        for (Span span : spans) {
            byOffset.put(span.offset, bytes.slice(start, span.length));
            start += span.length;
        }
        size += start;
    }

    public void clear() {
        byOffset.clear();
        size = 0;
    }
}
