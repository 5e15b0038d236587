package dev.thenable.soak;

import static dev.thenable.promise.Async.await;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** Methods that were converted behind their {@code CompletableFuture} signatures, and callers that are on no loop. */
final class ConvertedScenarios {
    private ConvertedScenarios() {}

    static Map<String, Scenario> all() {
        return Map.of(
                "converted, blocking caller", ConvertedScenarios::blockingCaller,
                "converted, impatient caller", ConvertedScenarios::impatientCaller,
                "converted, cancelling caller", ConvertedScenarios::cancellingCaller);
    }

    private static CompletableFuture<Integer> notConverted(Trial trial, int value) {
        return CompletableFuture.supplyAsync(() -> value, trial.anyLoop());
    }

    private static CompletableFuture<Integer> echoByChain(Trial trial, int value) {
        return Promise.from(notConverted(trial, value)).then(trial::later).toCompletableFuture();
    }

    private static CompletableFuture<Integer> echoByBody(Trial trial, int value) {
        return Async.<Integer>async(() -> trial.orFail(await(echoByChain(trial, value))))
                .toCompletableFuture();
    }

    /** Its callback waits for another converted method, which would hang if callbacks ran on a loop. */
    private static Promise<Integer> blockingCaller(Trial trial) {
        return Promise.<Integer>blocking(() -> {
            try {
                return echoByChain(trial, 1)
                        .thenApply(
                                one -> one + echoByChain(trial, trial.size - 1).join())
                        .thenCompose(total -> echoByBody(trial, total))
                        .get();
            } catch (ExecutionException failed) {
                throw failed.getCause() instanceof Injected cause ? cause : failed;
            }
        });
    }

    /** A caller's timeout stopped no work before the conversion, so it must not now. */
    private static Promise<Integer> impatientCaller(Trial trial) {
        return Promise.<Integer>blocking(() -> {
            AtomicInteger saved = new AtomicInteger();
            Promise<Void> saving =
                    trial.watch(trial.later(trial.size).then(trial::later).thenAccept(saved::set));
            saving.toCompletableFuture()
                    .completeOnTimeout(null, trial.moment().toNanos() / 16, NANOSECONDS)
                    .join();
            saving.join();
            return trial.orFail(saved.get());
        });
    }

    private static Promise<Integer> cancellingCaller(Trial trial) {
        trial.cancelsItsParts();
        return Promise.<Integer>blocking(() -> {
            CompletableFuture<Integer> unwanted = Async.<Integer>async(() -> {
                        try (Connection connection = await(Connection.open(trial))) {
                            trial.check(connection != null, "was given no connection");
                            return await(new CompletableFuture<Integer>());
                        }
                    })
                    .toCompletableFuture();
            int answer = echoByChain(trial, trial.size).join();
            trial.check(unwanted.cancel(true), "could not cancel a pending future");
            return trial.orFail(answer);
        });
    }
}
