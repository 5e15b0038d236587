package dev.thenable.fs;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Changes from a watch service. Those not yet asked for stay with the JDK, which bounds them and reports the loss. */
abstract class WatchSource implements BatchSource<WatchEvent<?>> {
    static final Set<WatchEvent.Kind<?>> ENTRY_KINDS = Set.of(ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE);

    /** No event says that a directory, or one above it, was moved. So a quiet watch looks this often. */
    private static final long PLACE_CHECK_MILLIS = 500;

    final Path path;
    final WatchService service;
    private final Object identity;

    WatchSource(Path dir) throws IOException {
        path = dir;
        identity = identityOf(dir);
        try {
            service = dir.getFileSystem().newWatchService();
        } catch (IOException error) {
            throw FileErrors.notWatched(dir, error);
        }
    }

    static Set<WatchEvent.Kind<?>> wanted(WatchEvent.Kind<?>[] kinds) {
        Set<WatchEvent.Kind<?>> wanted = new HashSet<>();
        for (WatchEvent.Kind<?> kind : requireNonNull(kinds, "kinds is null; leave it out")) {
            wanted.add(requireNonNull(kind, "a kind is null; leave it out"));
        }
        if (wanted.equals(Set.of(OVERFLOW))) {
            throw new IllegalArgumentException("OVERFLOW alone watches nothing; add a kind such as ENTRY_CREATE");
        }
        return wanted.isEmpty() ? ENTRY_KINDS : wanted;
    }

    final WatchKey register(Path dir, Set<WatchEvent.Kind<?>> kinds) throws IOException {
        while (true) {
            try {
                return dir.register(service, kinds.toArray(new WatchEvent.Kind<?>[0]));
            } catch (NoSuchFileException missing) {
                // The service of macOS lists the directory, and gives up if an entry is deleted meanwhile.
                String file = missing.getFile();
                if (file == null
                        || !dir.equals(dir.getFileSystem().getPath(file).getParent())) {
                    throw missing;
                }
            } catch (IOException error) {
                throw FileErrors.notWatched(dir, error);
            }
        }
    }

    /** Waits for a key that has something to tell. */
    final WatchKey awaitKey() throws IOException {
        try {
            WatchKey key;
            while ((key = service.poll(PLACE_CHECK_MILLIS, TimeUnit.MILLISECONDS)) == null) {
                requireInPlace();
            }
            return key;
        } catch (InterruptedException interrupt) {
            throw new InterruptedIOException("the watching thread was interrupted");
        }
    }

    /** Call it after taking events and before giving them out, since a watch goes with a directory that is moved (F2). */
    void requireInPlace() throws IOException {
        requireAt(path);
    }

    final void requireAt(Path place) throws IOException {
        try {
            if (identity.equals(identityOf(place))) {
                return;
            }
        } catch (FileSystemException unreachable) {
            throw (IOException) FileErrors.watchLost(path).initCause(unreachable);
        }
        throw FileErrors.watchLost(path);
    }

    /** Windows has no file keys. */
    private static Object identityOf(Path dir) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(dir, BasicFileAttributes.class);
        return requireNonNullElse(attributes.fileKey(), attributes.creationTime());
    }

    @Override
    public final boolean mayWaitForEver() {
        return true;
    }

    /** Waiting for a change is not work in flight, so it takes no file thread and doesn't hold the loop (O5). */
    @Override
    public final Promise<Batch<WatchEvent<?>>> schedule(Path path, Supplier<Batch<WatchEvent<?>>> read) {
        Resolver<Batch<WatchEvent<?>>> batch = Promise.resolver();
        Thread waiter = new Thread(
                null, () -> batch.resolve(read.get()), "thenable-watch", 0, /* inheritThreadLocals= */ false);
        waiter.setDaemon(true);
        waiter.start();
        return batch.promise();
    }

    @Override
    public void close() throws IOException {
        service.close();
    }
}
