package dev.thenable.io;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import java.nio.ByteBuffer;

/** The bytes of a stream of arrays. */
final class ChunkBytes extends FetchedBytes {
    private final AsyncStream<ByteBuffer> chunks;

    ChunkBytes(AsyncStream<byte[]> chunks) {
        this.chunks = chunks.map(chunk -> ByteBuffer.wrap(requireNonNull(chunk, "A chunk is null; give byte arrays")));
    }

    @Override
    void fetch() {
        chunks.next()
                .onSettled(
                        (chunk, error) -> {
                            if (error != null) {
                                failed(error);
                            } else if (chunk == null || chunk.isEmpty()) {
                                ended();
                            } else {
                                arrived(chunk.get());
                            }
                        },
                        EventLoop.current());
    }

    @Override
    public Promise<?> close() {
        return chunks.closeAsync();
    }
}
