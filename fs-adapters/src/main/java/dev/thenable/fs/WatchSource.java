package dev.thenable.fs;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Changes from a watch service. Those not yet asked for stay with the JDK, which bounds them and reports the loss. */
abstract class WatchSource implements BatchSource<WatchEvent<?>> {
    static final Set<WatchEvent.Kind<?>> ENTRY_KINDS = Set.of(ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE);

    final WatchService service;

    WatchSource(Path dir) throws IOException {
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

    /** The next key that has something to tell, or null if there is none in time. */
    final @Nullable WatchKey awaitKey(long nanos) throws InterruptedIOException {
        try {
            return service.poll(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException interrupt) {
            throw new InterruptedIOException("the watching thread was interrupted");
        }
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
