package dev.thenable.net;

import dev.thenable.io.AsyncReader;
import dev.thenable.io.internal.ByteSource;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;

/** A socket as the source of its reader. */
record SocketBytes(AsyncSocket socket, SocketInput input) implements ByteSource {
    private static final MethodHandle NEW_READER = readersConstructor();

    /** It is private, because Java has no access for one module's packages alone. */
    private static MethodHandle readersConstructor() {
        try {
            return MethodHandles.privateLookupIn(AsyncReader.class, MethodHandles.lookup())
                    .findConstructor(AsyncReader.class, MethodType.methodType(void.class, ByteSource.class, int.class));
        } catch (ReflectiveOperationException removed) {
            throw new LinkageError("AsyncReader has lost its constructor; keep it when shrinking the jar", removed);
        }
    }

    AsyncReader newReader(int maxLineBytes) {
        try {
            return (AsyncReader) NEW_READER.invokeExact((ByteSource) this, maxLineBytes);
        } catch (RuntimeException | Error error) {
            throw error;
        } catch (Throwable undeclared) {
            throw new AssertionError(undeclared);
        }
    }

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
