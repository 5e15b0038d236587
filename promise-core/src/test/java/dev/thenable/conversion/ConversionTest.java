package dev.thenable.conversion;

import static dev.thenable.testing.Patience.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The callers of a converted library notice nothing, but for the differences that docs/migration.md lists. */
class ConversionTest {
    private static final int SEEDS = Integer.getInteger("conversion.seeds", 10);
    private static final List<Callers.Observed> BEFORE = new ArrayList<>();

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final Connection connection = Connection.answeringWhenTold();
    private final Counters original = new Counters.Original(connection);
    private final Counters.Converted converted = new Counters.Chained(connection);

    @BeforeAll
    static void runTheOriginal() throws Exception {
        for (int seed = 0; seed < SEEDS; seed++) {
            BEFORE.add(Callers.run(Counters.Original::new, seed));
        }
    }

    @AfterEach
    void closeConnection() {
        connection.close();
    }

    private static void assertCallersNoticeNothing(Function<Connection, Counters> library) throws Exception {
        for (int seed = 0; seed < SEEDS; seed++) {
            assertThat(Callers.run(library, seed))
                    .as("seed %d", seed)
                    .usingRecursiveComparison()
                    .isEqualTo(BEFORE.get(seed));
        }
    }

    @Test
    void b1_b3_callersOfChainsSeeTheSameResultsOrderAndSideEffects() throws Exception {
        assertCallersNoticeNothing(Counters.Chained::new);
    }

    @Test
    void b1_b3_soDoCallersOfBodies() throws Exception {
        assertCallersNoticeNothing(each -> new Counters.Awaiting(each, EventLoop.shared()));
    }

    @Test
    void b1_b3_soDoCallersOfBodiesOnAHostedLoop() throws Exception {
        ExecutorService host = Executors.newSingleThreadExecutor();
        try (EventLoop hosted = test.newLoop(EventLoop.builder().host(host))) {
            assertCallersNoticeNothing(each -> new Counters.Awaiting(each, hosted));
        } finally {
            host.shutdown();
        }
    }

    @Test
    void o1_aReplyThatComesBeforeItsHandlerIsAttachedOvertakesNoEarlierOne() throws Exception {
        List<String> heard = new ArrayList<>();
        test.run(() -> {
            var unused = converted.read("first").thenAccept(count -> heard.add("first"));
            Promise<String> quick = converted.read("second");
            connection.answer();
            eventually().until(() -> quick.state() == Promise.State.FULFILLED);
            unused = quick.thenAccept(count -> heard.add("second"));
        });

        assertThat(heard).containsExactly("first", "second");
    }

    @Test
    void stagesRunOnAnotherThread() throws Exception {
        var before = original.get("a").thenApply(count -> Thread.currentThread());
        var after = converted.get("a").thenApply(count -> Thread.currentThread());
        Callers.answer(converted, connection);

        assertThat(before.get(20, SECONDS).getName()).isEqualTo("client-io");
        assertThat(after.get(20, SECONDS).getName()).startsWith("thenable-future-");
        assertThat(after.join().isDaemon()).isTrue();
    }

    @Test
    void theErrorHasNoCompletionExceptionAroundIt() throws Exception {
        var before = original.get(Connection.BROKEN_KEY).handle((count, error) -> error);
        var after = converted.get(Connection.BROKEN_KEY).handle((count, error) -> error);
        Callers.answer(converted, connection);

        assertThat(before.get(20, SECONDS)).isInstanceOf(CompletionException.class);
        assertThat(after.get(20, SECONDS)).isInstanceOf(IOException.class);
    }

    @Test
    void b3_cancelStopsTheStepsThatHaveNotBegun() throws Exception {
        original.increment("before").cancel(true);
        converted.increment("after").cancel(true);
        converted
                .count("shielded")
                .then(count -> converted.write("shielded", 1))
                .shield()
                .toCompletableFuture()
                .cancel(true);
        Callers.answer(converted, connection);
        Callers.answer(converted, connection);

        assertThat(connection.served)
                .filteredOn(request -> request.startsWith("write"))
                .containsExactly("write before=1", "write shielded=1");
    }

    @Test
    void e3_anErrorThatComesAfterTheCallerHasLeftIsReported() throws Exception {
        test.call(() -> converted.get(Connection.BROKEN_KEY)).complete(-1);
        CompletableFuture<?> lastAnswered = test.call(() -> Callers.ping(converted, connection));
        connection.answer();
        lastAnswered.get(20, SECONDS);
        test.loop().close();

        assertThat(test.takeReport()).cause().hasMessage("no such key");
    }

    @Test
    void aBodyStartsLaterAndAMethodThatIsNotConvertedCanOvertakeIt() throws Exception {
        var loopMayGoOn = new Semaphore(0);
        var awaiting = new Counters.Awaiting(connection, test.loop());
        test.loop().execute(loopMayGoOn::acquireUninterruptibly);
        CompletableFuture<Integer> first = awaiting.get("first");
        CompletableFuture<Integer> second = original.get("second");
        loopMayGoOn.release();
        Callers.answer(awaiting, connection);

        assertThat(List.of(first, second)).allMatch(CompletableFuture::isDone);
        assertThat(connection.served).startsWith("read second", "read first");
    }
}
