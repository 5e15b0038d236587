package dev.thenable.fs;

import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.util.List;
import java.util.Set;

/** The changes in one directory. */
final class DirectoryWatch extends WatchSource {
    private final Set<WatchEvent.Kind<?>> kinds;

    /** The reader's: there is one read at a time. */
    private boolean begun;

    private DirectoryWatch(Path dir, Set<WatchEvent.Kind<?>> kinds) throws IOException {
        super(dir);
        this.kinds = kinds;
    }

    static AsyncStream<WatchEvent<?>> stream(Path dir, WatchEvent.Kind<?>[] kinds) {
        Set<WatchEvent.Kind<?>> wanted = wanted(kinds);
        return ReadAhead.stream(dir, () -> new DirectoryWatch(dir, wanted));
    }

    @Override
    public Batch<WatchEvent<?>> read() throws IOException {
        if (!begun) {
            begun = true;
            register(path, kinds);
            return new Batch<>(List.<WatchEvent<?>>of(Change.BEGUN).iterator(), false, null);
        }
        WatchKey key = awaitKey();
        List<WatchEvent<?>> events = key.pollEvents();
        if (!key.reset()) {
            throw FileErrors.watchLost(path);
        }
        requireInPlace();
        return new Batch<>(events.iterator(), false, null);
    }
}
