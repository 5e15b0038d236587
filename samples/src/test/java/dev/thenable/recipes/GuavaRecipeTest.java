package dev.thenable.recipes;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.SettableFuture;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GuavaRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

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
    void aValueCrossesBothWays() throws Exception {
        SettableFuture<String> source = SettableFuture.create();
        ListenableFuture<Integer> length =
                test.call(() -> toGuava(fromGuava(source).map(String::length)));
        source.set("four");
        assertThat(length.get()).isEqualTo(4);
    }

    @Test
    void e1_anErrorCrossesBothWaysAsItIs() {
        var error = new IOException("reset");
        assertThatThrownBy(() -> await(fromGuava(toGuava(Promise.reject(error)))))
                .isSameAs(error);
    }

    @Test
    void c3_cancellationCrossesBothWays() throws Exception {
        SettableFuture<String> source = SettableFuture.create();
        test.call(() -> toGuava(fromGuava(source))).cancel(false);
        Awaitility.await().until(source::isCancelled);
    }

    @Test
    void c1_aCancelledPromiseGivesACancelledFuture() throws Exception {
        Promise<String> promise = Promise.<String>resolver().promise();
        ListenableFuture<String> future = test.call(() -> toGuava(promise));
        test.run(promise::cancel);
        assertThat(future.isCancelled()).isTrue();
    }

    @Test
    void c2_cancellingOneFutureLeavesASharedPromiseToTheOther() throws Exception {
        SettableFuture<String> source = SettableFuture.create();
        ListenableFuture<String> patient = test.call(() -> {
            Promise<String> shared = fromGuava(source);
            ListenableFuture<String> kept = toGuava(shared);
            toGuava(shared).cancel(true);
            return kept;
        });
        source.set("value");
        assertThat(patient.get()).isEqualTo("value");
    }
}
