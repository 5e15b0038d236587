package dev.thenable.stream.internal.pipeline;

import dev.thenable.promise.Promise;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Joins releases that overlap, so that none of their errors is lost. */
public final class Releases {
    private Releases() {}

    /** Settles when all have. As in try-with-resources, the first error carries the later ones. */
    @SuppressWarnings("serial") // Vavr's functions are Serializable, but this one never leaves the library
    public static Promise<?> all(List<Promise<?>> releases) {
        List<Promise<?>> unfinished = releases.stream()
                .filter(release -> release.state() != Promise.State.FULFILLED)
                .toList();
        if (unfinished.isEmpty()) {
            return Promise.resolve();
        }
        return Promise.<@Nullable Object>allSettled(unfinished).then(outcomes -> {
            Throwable first = null;
            for (Promise<?> release : unfinished) {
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
