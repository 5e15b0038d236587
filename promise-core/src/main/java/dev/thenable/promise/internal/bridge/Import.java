package dev.thenable.promise.internal.bridge;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.report.OutsideWaits;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import org.jspecify.annotations.Nullable;

/** The wait for a foreign future. Its loop's dump counts it until it is completed or cancelled (D2). Any thread. */
final class Import<T extends @Nullable Object> {
    private final Resolver<T> resolver = Promise.<T>resolver();
    private final OutsideWaits waits = Loop.current().outsideWaits();

    Import(Runnable cancelFuture) {
        resolver.onCancel(() -> {
            waits.countForeignFutures(-1);
            cancelFuture.run();
        });
        waits.countForeignFutures(1);
    }

    Promise<T> promise() {
        return resolver.promise();
    }

    boolean complete(@Nullable T value, @Nullable Throwable error) {
        boolean won = resolver.complete(value, error);
        if (won) {
            waits.countForeignFutures(-1);
        }
        return won;
    }
}
