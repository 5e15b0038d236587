package dev.thenable.conversion;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Seeded callers of {@link Counters}, which know nothing of promises. */
final class Callers implements AutoCloseable {
    private static final int ROUNDS = 3;
    private static final int CALLERS_IN_A_ROUND = 12;

    /** These meet no error, since one that nobody receives is reported. */
    private static final EnumSet<Kind> LEAVE_EARLY = EnumSet.range(Kind.TIMES_OUT, Kind.CANCELS);

    /** All that the callers and the stores can tell. */
    record Observed(List<String> results, List<String> stagesInOrder, List<String> served, List<String> backedUp) {}

    private enum Kind {
        LISTENS,
        PASSES_A_CALLBACK,
        CHAINS,
        BLOCKS_IN_A_STAGE,
        JOINS,
        SHARES,
        TIMES_OUT,
        FALLS_BACK,
        CANCELS
    }

    private final Connection connection = Connection.answeringWhenTold();
    private final Connection backupConnection = Connection.answeringWhenTold();
    private final Connection lookupConnection = Connection.answeringAtOnce();
    private final ExecutorService joiners = Executors.newCachedThreadPool();
    private final Queue<String> stages = new ConcurrentLinkedQueue<>();
    private final List<CompletableFuture<String>> results = new ArrayList<>();
    private final Counters client;
    private final Counters backup;
    private final Counters lookup;
    private final Random random;

    private Callers(Function<Connection, Counters> library, long seed) {
        client = library.apply(connection);
        backup = library.apply(backupConnection);
        lookup = library.apply(lookupConnection);
        random = new Random(seed);
    }

    static Observed run(Function<Connection, Counters> library, long seed) throws Exception {
        try (var callers = new Callers(library, seed)) {
            return callers.run();
        }
    }

    private Observed run() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            startCallers(List.of(Kind.values()));
            answer(client, connection); // the reads
            answer(client, connection); // the writes
            answer(backup, backupConnection);
            answer(backup, backupConnection);
        }
        startCallers(List.copyOf(EnumSet.complementOf(LEAVE_EARLY)));
        if (random.nextBoolean()) {
            answer(client, connection); // so that the end falls between a read and its write
        }
        CompletableFuture<?> lastFailed = ping(client, connection);
        connection.shutDown();
        lastFailed.get(20, SECONDS);
        answer(backup, backupConnection);
        answer(backup, backupConnection);
        results.add(client.increment("late").handle(Callers::describe));

        List<String> outcomes = new ArrayList<>();
        for (CompletableFuture<String> result : results) {
            outcomes.add(result.get(20, SECONDS));
        }
        return new Observed(
                outcomes, List.copyOf(stages), List.copyOf(connection.served), List.copyOf(backupConnection.served));
    }

    /** Returns when the replies to all earlier calls have reached their callers. */
    static void answer(Counters counters, Connection connection) throws Exception {
        CompletableFuture<?> lastAnswered = ping(counters, connection);
        connection.answer();
        lastAnswered.get(20, SECONDS);
    }

    /** Returns when all earlier calls have sent their requests. */
    static CompletableFuture<?> ping(Counters counters, Connection connection) throws InterruptedException {
        CompletableFuture<?> answered = counters.get(Connection.PING_KEY).handle(Callers::describe);
        connection.awaitPing();
        return answered;
    }

    private void startCallers(List<Kind> kinds) throws Exception {
        for (int i = 0; i < CALLERS_IN_A_ROUND; i++) {
            Kind kind = kinds.get(random.nextInt(kinds.size()));
            boolean fails = !LEAVE_EARLY.contains(kind) && random.nextInt(5) == 0;
            String key = fails ? Connection.BROKEN_KEY : "key" + random.nextInt(3);
            String name = kind + " " + results.size();
            results.add(start(kind, name, key).handle((value, error) -> name + ": " + describe(value, error)));
        }
    }

    private CompletableFuture<?> start(Kind kind, String name, String key) throws Exception {
        return switch (kind) {
            case LISTENS -> noted(name, call(key));
            case PASSES_A_CALLBACK -> {
                var heard = new CompletableFuture<String>();
                client.increment(key, (value, error) -> {
                    stages.add(name);
                    heard.complete(value + ", " + error);
                });
                yield heard;
            }
            case CHAINS ->
                noted(name, noted(name, call(key)).thenCompose(count -> backup.increment(key + "-" + count)));
            case BLOCKS_IN_A_STAGE ->
                noted(name, call(key))
                        .thenApply(count -> count + lookup.increment(name).join());
            case JOINS -> CompletableFuture.supplyAsync(call(key)::join, joiners);
            case SHARES -> {
                // One name for both, since CompletableFuture runs the stages of one future in no fixed order.
                CompletableFuture<Integer> shared = call(key);
                CompletableFuture<Integer> first = noted(name, shared);
                shared.thenApply(count -> stages.add(name + " left")).cancel(true);
                yield first.thenCombine(noted(name, shared), Integer::sum);
            }
            case TIMES_OUT -> whenDone(call(key).orTimeout(1, MILLISECONDS));
            case FALLS_BACK -> whenDone(call(key).completeOnTimeout(-1, 1, MILLISECONDS));
            case CANCELS -> {
                CompletableFuture<Integer> unwanted = client.get(key);
                var unused = ping(client, connection);
                unwanted.cancel(true);
                yield noted(name, unwanted);
            }
        };
    }

    private CompletableFuture<Integer> call(String key) {
        return random.nextBoolean() ? client.get(key) : client.increment(key);
    }

    private CompletableFuture<Integer> noted(String name, CompletableFuture<Integer> future) {
        return future.whenComplete((value, error) -> stages.add(name));
    }

    private static CompletableFuture<Integer> whenDone(CompletableFuture<Integer> future) throws Exception {
        future.handle(Callers::describe).get(20, SECONDS);
        return future;
    }

    private static String describe(Object value, Throwable error) {
        Throwable cause = error instanceof CompletionException ? error.getCause() : error;
        return String.valueOf(cause == null ? value : cause);
    }

    @Override
    public void close() {
        joiners.shutdownNow();
        List.of(connection, backupConnection, lookupConnection).forEach(Connection::close);
    }
}
