package dev.thenable.net;

import dev.thenable.io.internal.ByteSource;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A socket as the source of its reader. */
record SocketBytes(AsyncSocket socket, Input input) implements ByteSource {
    @Override
    public int read(ByteBuffer into) throws IOException {
        return input.readNow(into);
    }

    @Override
    public Promise<?> whenReadable() {
        return input.whenReadable();
    }

    @Override
    public Promise<?> close() {
        socket.close();
        return Promise.resolve();
    }

    /** The end of the input is not the end of the output. */
    @Override
    public Promise<?> release() {
        return Promise.resolve();
    }
}
