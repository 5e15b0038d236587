package dev.thenable.stream;

import dev.thenable.promise.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The releases of an operator over several streams, which may overlap (S4). For the read only. */
final class Releases {
    private final List<Promise<?>> started = new ArrayList<>(0);

    void add(Promise<?> release) {
        if (release.state() != Promise.State.FULFILLED) {
            started.add(release);
        }
    }

    /** Settles when all have. As in try-with-resources, the first error carries the later ones. */
    Promise<?> all() {
        if (started.isEmpty()) {
            return Promise.resolve();
        }
        List<Promise<?>> all = List.copyOf(started);
        started.clear();
        return Promise.<@Nullable Object>allSettled(all).then(outcomes -> {
            Throwable first = null;
            for (Promise<?> release : all) {
                if (release.state() != Promise.State.FULFILLED) {
                    first = firstOf(first, release.exceptionNow());
                }
            }
            return first == null ? Promise.resolve(true) : Promise.<Boolean>reject(first);
        });
    }

    /** As in try-with-resources. But nobody reads a cancellation, so that hides nothing. */
    @SuppressWarnings("ReferenceEquality") // an error can't suppress itself
    static @Nullable Throwable firstOf(@Nullable Throwable error, @Nullable Throwable releaseError) {
        if (error == null || (error instanceof CancellationException && releaseError != null)) {
            return releaseError;
        }
        if (releaseError != null && error != releaseError) {
            error.addSuppressed(releaseError);
        }
        return error;
    }
}
