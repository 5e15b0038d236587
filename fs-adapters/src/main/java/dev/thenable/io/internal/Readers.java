package dev.thenable.io.internal;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Lets the module's other packages make an {@code AsyncReader}, whose constructor is no API. */
public final class Readers {
    /** That constructor. */
    public interface Maker {
        AutoCloseable make(ByteSource source, int maxLineBytes);
    }

    private static volatile @Nullable Maker maker;

    private Readers() {}

    public static void provide(Maker constructor) {
        maker = constructor;
    }

    /** Takes {@code AsyncReader.class}, which this package is below and so can't name. */
    public static <R extends AutoCloseable> R over(Class<R> reader, ByteSource source, int maxLineBytes) {
        try {
            MethodHandles.lookup().ensureInitialized(reader);
        } catch (IllegalAccessException notPublic) {
            throw new LinkageError(reader + " must be public", notPublic);
        }
        return reader.cast(requireNonNull(maker).make(source, maxLineBytes));
    }
}
