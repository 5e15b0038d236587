package dev.thenable.recipes;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.SettableFuture;
import dev.thenable.promise.Promise;
import dev.thenable.test.TestLoop;
import dev.thenable.test.ThenableExtension;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ThenableExtension.class)
class GuavaRecipeTest {
    static <T> Promise<T> fromGuava(ListenableFuture<T> future) {
        return Promise.create(resolver -> {
            resolver.onCancel(() -> future.cancel(true));
            FutureCallback<T> callback = new FutureCallback<>() {
                @Override
                public void onSuccess(T value) {
                    resolver.resolve(value);
                }

                @Override
                public void onFailure(Throwable error) {
                    resolver.reject(error);
                }
            };
            Futures.addCallback(future, callback, directExecutor());
        });
    }

    static <T> ListenableFuture<T> toGuava(Promise<T> promise) {
        SettableFuture<T> future = SettableFuture.create();
        Promise<Void> consumer = promise.thenAccept(future::set).catchAccept(error -> {
            if (error instanceof CancellationException) {
                future.cancel(false);
            } else {
                future.setException(error);
            }
        });
        future.addListener(consumer::cancel, directExecutor());
        return future;
    }

    @Test
    void aValueCrossesBothWays(TestLoop time) throws Exception {
        SettableFuture<String> source = SettableFuture.create();
        ListenableFuture<Integer> length = toGuava(fromGuava(source).map(String::length));
        source.set("four");
        time.runUntilIdle();
        assertThat(Futures.getDone(length)).isEqualTo(4);
    }

    @Test
    void e1_anErrorCrossesBothWaysAsItIs() {
        var error = new IOException("reset");
        assertThat(assertRejects(IOException.class, fromGuava(toGuava(Promise.reject(error)))))
                .isSameAs(error);
    }

    @Test
    void c3_cancellationCrossesBothWays(TestLoop time) {
        SettableFuture<String> source = SettableFuture.create();
        toGuava(fromGuava(source)).cancel(false);
        time.runUntilIdle();
        assertThat(source.isCancelled()).isTrue();
    }

    @Test
    void c1_aCancelledPromiseGivesACancelledFuture(TestLoop time) {
        Promise<String> promise = Promise.<String>resolver().promise();
        ListenableFuture<String> future = toGuava(promise);
        promise.cancel();
        time.runUntilIdle();
        assertThat(future.isCancelled()).isTrue();
    }

    @Test
    void c2_cancellingOneFutureLeavesASharedPromiseToTheOther(TestLoop time) throws Exception {
        SettableFuture<String> source = SettableFuture.create();
        Promise<String> shared = fromGuava(source);
        ListenableFuture<String> patient = toGuava(shared);
        toGuava(shared).cancel(true);
        time.runUntilIdle();
        source.set("value");
        time.runUntilIdle();
        assertThat(Futures.getDone(patient)).isEqualTo("value");
    }
}
