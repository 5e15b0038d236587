package dev.thenable.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.stream.AsyncStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

final class Inputs {
    private Inputs() {}

    static AsyncReader readerOf(String text) {
        return readerOf(text.getBytes(UTF_8), Integer.MAX_VALUE);
    }

    static AsyncReader readerOf(byte[] bytes, int piece) {
        List<byte[]> pieces = new ArrayList<>();
        for (int at = 0; at < bytes.length; at += Math.min(piece, bytes.length)) {
            pieces.add(Arrays.copyOfRange(bytes, at, at + Math.min(piece, bytes.length - at)));
        }
        return AsyncReader.of(AsyncStream.from(pieces));
    }
}
