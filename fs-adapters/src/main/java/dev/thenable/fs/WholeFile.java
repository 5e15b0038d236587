package dev.thenable.fs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/** Reads a file into one array, up to a limit. {@link Files#readAllBytes} has none, and would fill the heap. */
final class WholeFile {
    private static final int MAX_BYTES = 1 << 30;

    private WholeFile() {}

    static byte[] read(Turn turn) throws Exception {
        Path path = turn.path();
        if (turn.isOnPipe()) {
            // An interrupt ends the read of a channel, but not that of Files.newInputStream.
            return Pipes.untilCancelled(
                    () -> read(path, 0, MAX_BYTES, () -> Channels.newInputStream(FileChannel.open(path))));
        }
        // Sized before opening, and read as a stream, because a zip's channel would load the whole entry.
        return read(path, turn.statedSize(), MAX_BYTES, () -> Files.newInputStream(path));
    }

    static byte[] read(Path path, long statedSize, int maxBytes, Callable<InputStream> open) throws Exception {
        long heap = Runtime.getRuntime().maxMemory();
        if (statedSize > maxBytes) {
            throw FileErrors.tooLarge(path, maxBytes);
        }
        if (statedSize > heap) {
            throw FileErrors.tooLargeForHeap(path, heap);
        }
        try (InputStream in = open.call()) {
            // The stated size is only a hint: pipes, devices and /proc state 0, and a file may grow or shrink.
            List<byte[]> parts = new ArrayList<>();
            parts.add(readUpTo(in, (int) statedSize));
            int total = parts.get(0).length;
            long halfTheHeap = heap / 2;
            // One byte shows whether there is more. But /proc/sys gives a value to the first read alone.
            int probe = statedSize == 0 ? Slices.MAX_BYTES : 1;
            for (byte[] part = readUpTo(in, probe); part.length > 0; part = readUpTo(in, Slices.MAX_BYTES)) {
                total += part.length;
                if (total > maxBytes) {
                    throw FileErrors.tooLarge(path, maxBytes);
                }
                // Joining the parts takes as much room again, so past half the heap the read could only fill it.
                if (total > halfTheHeap) {
                    throw FileErrors.tooLargeForHeap(path, halfTheHeap);
                }
                parts.add(part);
            }
            return parts.size() == 1 ? parts.get(0) : concatenate(parts, total);
        }
    }

    /** Returns fewer than {@code count} bytes only at the end of the file. */
    private static byte[] readUpTo(InputStream in, int count) throws IOException {
        byte[] bytes = new byte[count];
        int filled = 0;
        while (filled < count) {
            int read = in.read(bytes, filled, Math.min(count - filled, Slices.MAX_BYTES));
            if (read < 0) {
                return Arrays.copyOf(bytes, filled);
            }
            filled += read;
        }
        return bytes;
    }

    private static byte[] concatenate(List<byte[]> parts, int total) {
        byte[] whole = new byte[total];
        parts.forEach(ByteBuffer.wrap(whole)::put);
        return whole;
    }
}
