package dev.thenable.fs;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The changes in a directory. Those not yet asked for stay with the JDK, which bounds them and reports the loss. */
final class WatchSource implements BatchSource<WatchEvent<?>> {
    private final WatchService service;
    private boolean begun;

    private WatchSource(WatchService service) {
        this.service = service;
    }

    static AsyncStream<WatchEvent<?>> stream(Path dir, WatchEvent.Kind<?>[] kinds) {
        WatchEvent.Kind<?>[] wanted = requireNonNull(kinds, "kinds is null; leave it out").length == 0
                ? new WatchEvent.Kind<?>[] {ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE}
                : kinds.clone();
        Arrays.asList(wanted).forEach(kind -> requireNonNull(kind, "a kind is null; leave it out"));
        if (Arrays.stream(wanted).allMatch(OVERFLOW::equals)) {
            throw new IllegalArgumentException("OVERFLOW alone watches nothing; add a kind such as ENTRY_CREATE");
        }
        return ReadAhead.stream(dir, () -> open(dir, wanted));
    }

    private static WatchSource open(Path dir, WatchEvent.Kind<?>[] kinds) throws IOException {
        WatchService service = dir.getFileSystem().newWatchService();
        try {
            dir.register(service, kinds);
            return new WatchSource(service);
        } catch (Throwable error) {
            service.close();
            throw error;
        }
    }

    @Override
    public Batch<WatchEvent<?>> read() throws IOException {
        if (!begun) {
            begun = true;
            return new Batch<>(List.<WatchEvent<?>>of(new Begun()).iterator(), false, null);
        }
        WatchKey key;
        try {
            key = service.take();
        } catch (InterruptedException interrupt) {
            throw new InterruptedIOException("the watching thread was interrupted");
        }
        List<WatchEvent<?>> events = new ArrayList<>(key.pollEvents());
        boolean gone = !key.reset();
        if (gone) {
            events.addAll(key.pollEvents());
        }
        return new Batch<>(events.iterator(), gone, null);
    }

    @Override
    public boolean mayWaitForEver() {
        return true;
    }

    /** Waiting for a change is not work in flight, so it takes no file thread and doesn't hold the loop (O5). */
    @Override
    public Promise<Batch<WatchEvent<?>>> schedule(Path path, Supplier<Batch<WatchEvent<?>>> read) {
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

    /** What happened before watching began is unknown too, and calls for the same look at the directory. */
    private record Begun() implements WatchEvent<Object> {
        @Override
        public Kind<Object> kind() {
            return OVERFLOW;
        }

        @Override
        public int count() {
            return 0;
        }

        @Override
        public @Nullable Object context() {
            return null;
        }
    }
}
