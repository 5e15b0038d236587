package dev.thenable.io;

import dev.thenable.io.internal.CodingErrors;
import dev.thenable.io.internal.LineDecoder;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import io.vavr.control.Option;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Iterator;

/** The rest of a reader as lines, in one batch for each read. Its stream makes one call at a time. */
final class LineBatches {
    private final ReaderCalls calls;
    private final LineDecoder decoder;
    private final ReadRequest<Option<byte[]>> chunk;

    /** The bytes of a character that was cut in two. */
    private ByteBuffer rest = ByteBuffer.allocate(0);

    private boolean ended;

    private LineBatches(ReaderCalls calls, CharsetDecoder decoder, int maxLineBytes) {
        this.calls = calls;
        Faults faults = new Faults(decoder.charset(), maxLineBytes);
        this.decoder = new LineDecoder(decoder, calls.takeOver(), maxLineBytes, faults);
        this.chunk = ReadRequest.atMost(Math.min(UnreadBytes.MAX_READ_BYTES, maxLineBytes / 2));
        decoder.reset();
    }

    static AsyncStream<String> lines(ReaderCalls calls, CharsetDecoder decoder, int maxLineBytes) {
        return AsyncStream.pull(new LineBatches(calls, decoder, maxLineBytes)::next, calls::release)
                .flatMap(lines -> AsyncStream.from(() -> lines));
    }

    private Promise<Option<Iterator<String>>> next() {
        IOException error = decoder.error();
        if (error != null) {
            return Promise.reject(error);
        }
        return ended
                ? Promise.resolve(Option.none())
                : calls.readForStream(chunk).map(this::decode);
    }

    private Option<Iterator<String>> decode(Option<byte[]> read) {
        ended = read.isEmpty();
        if (!ended) {
            byte[] bytes = read.get();
            rest = rest.hasRemaining()
                    ? ByteBuffer.allocate(rest.remaining() + bytes.length)
                            .put(rest)
                            .put(bytes)
                            .flip()
                    : ByteBuffer.wrap(bytes);
        }
        return Option.some(decoder.lines(rest, ended));
    }

    private record Faults(Charset charset, int maxLineBytes) implements LineDecoder.Faults {
        @Override
        public IOException lineTooLong() {
            return new IOException("A line is longer than the limit of " + maxLineBytes + " bytes."
                    + " Read with readLine(charset, maxBytes) and a larger one, or with chunks().");
        }

        @Override
        public IOException badBytes(CharacterCodingException error, long offset) {
            return CodingErrors.explained(
                    error,
                    "The input is not valid " + charset + " at byte offset " + offset + ". Pass lines() a decoder for"
                            + " the charset that it was written in, or one that replaces bad bytes.");
        }
    }
}
