package dev.thenable.samples.service;

import static dev.thenable.promise.Async.await;
import static dev.thenable.samples.service.FakeBackend.Act.ANSWER;
import static dev.thenable.samples.service.FakeBackend.Act.FAIL;
import static dev.thenable.samples.service.FakeBackend.Act.HANG;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.samples.service.FakeBackend.Act;
import dev.thenable.samples.service.FakeBackend.Call;
import io.vavr.control.Try;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The one suite that both versions pass. A timeout is short only where the test holds however many calls it hits. */
@SuppressWarnings("NullAway.Init") // set by JUnit and by start()
abstract class QuotesContract {
    private static final Duration NEVER = ofHours(1);
    private static final Duration PATIENCE = ofSeconds(40);

    private record Line(String id, int customer, String message) {}

    @TempDir
    Path dir;

    private final Queue<Line> lines = new ConcurrentLinkedQueue<>();
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private Path basket;
    private Endpoint endpoint;
    private Load load;

    abstract Quotes create(Quotes.Setup setup);

    abstract void assertNothingPending();

    @BeforeEach
    void writeBasket() throws IOException {
        basket = Files.writeString(dir.resolve("basket.txt"), Load.BASKET);
    }

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable each : started) {
            each.close();
        }
    }

    @Test
    void computesTheTotalFromTheFileAndBothBackEnds() throws Exception {
        Files.writeString(basket, "2\n8\n");
        start(NEVER, call -> ANSWER);

        assertThat(quote()).isEqualTo(new Reply(200, "1058")); // 10 pieces at 107, less 12
        assertThat(calls).containsExactlyInAnyOrder(new Call("prices", "r7", 7, 1), new Call("discounts", "r7", 7, 1));
        assertThat(lines).containsExactly(new Line("r7", 7, "accepted"), new Line("r7", 7, "answering 200"));
    }

    @Test
    void asksBothBackEndsAtOnce() throws Exception {
        CyclicBarrier both = new CyclicBarrier(2);
        start(
                NEVER,
                call -> Try.of(() -> both.await(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                                .isSuccess()
                        ? ANSWER
                        : FAIL);

        assertThat(quote()).isEqualTo(Load.rightAnswer(7));
    }

    @Test
    void retriesACallThatFails() throws Exception {
        start(NEVER, call -> call.attempt() < 3 ? FAIL : ANSWER);

        assertThat(quote()).isEqualTo(Load.rightAnswer(7));
        assertThat(calls).hasSize(6);
    }

    @Test
    void c6_givesUpOnCallsThatHangThreeTimes() throws Exception {
        start(ofMillis(20), call -> HANG);

        assertThat(quote()).isEqualTo(Reply.BACKEND_TIMED_OUT);
        assertThat(mostFailuresOfOneBackEnd(List.copyOf(lines))).isEqualTo(3);
        eventually().untilAsserted(this::assertNothingPending);
    }

    @Test
    void a4_aCallThatFailsForGoodCancelsTheOther() throws Exception {
        start(NEVER, call -> call.backend().equals("discounts") ? FAIL : HANG);

        assertThat(quote()).isEqualTo(Reply.BACKEND_FAILED);
        assertThat(calls).filteredOn(call -> call.backend().equals("discounts")).hasSize(3);
        eventually().untilAsserted(this::assertNothingPending); // or the hung call's timer would stay for an hour
    }

    @Test
    void aSpoiltOrMissingBasketIsAnErrorOfTheService() throws Exception {
        start(NEVER, call -> ANSWER);

        Files.writeString(basket, "three\n");
        assertThat(quote()).isEqualTo(Reply.NO_QUOTE);
        Files.write(basket, new byte[] {-1});
        assertThat(quote()).isEqualTo(Reply.NO_QUOTE);
        Files.delete(basket);
        assertThat(quote()).isEqualTo(Reply.NO_QUOTE);
    }

    @Test
    void refusesMalformedRequests() throws Exception {
        start(NEVER, call -> ANSWER);

        assertThat(await(load.get("/quote/seven", "r7")).status()).isEqualTo(400);
        assertThat(await(load.get("/quote/99999999999", "r7")).status()).isEqualTo(400);
        assertThat(await(load.get("/quote/7", "two words")).status()).isEqualTo(400);
        assertThat(lines).isEmpty();
    }

    @Test
    void t5_aThousandRequestsEachGetTheirOwnAnswerAndLogLines() throws Exception {
        assertSurvives(1000);
    }

    @Test
    @Tag("slow")
    @Timeout(300)
    void t5_tenThousandRequestsEachGetTheirOwnAnswerAndLogLines() throws Exception {
        assertSurvives(10_000);
    }

    private void assertSurvives(int requests) throws Exception {
        start(ofSeconds(1), FakeBackend::oneInTenGoesWrong);

        List<Reply> replies = await(load.send(requests, 200));

        assertThat(assertAcceptedRequestsWereAnswered(replies)).isEqualTo(requests);
        assertThat(replies).anyMatch(reply -> reply.status() == 200);
        assertThat(calls).extracting(FakeBackend::oneInTenGoesWrong).contains(FAIL, HANG);
        eventually().untilAsserted(this::assertNothingPending);
    }

    @Test
    void l1_closingGracefullyUnderLoadLosesNoAcceptedRequest() throws Exception {
        CompletableFuture<Boolean> midway = new CompletableFuture<>();
        start(ofMillis(250), call -> {
            // Closing begins at a call that hangs, so it has a timeout and a retry to wait for.
            boolean isMidway = call.customer() >= 250 && midway.complete(true);
            return isMidway ? HANG : FakeBackend.oneInTenGoesWrong(call);
        });
        Promise<List<Reply>> replies = load.send(400, 200);
        midway.get();

        assertThat(endpoint.drain(PATIENCE)).isTrue();

        assertThat(assertAcceptedRequestsWereAnswered(await(replies))).isPositive();
        assertThat(quote()).isEqualTo(Reply.CLOSING);
    }

    @Test
    void l1_closingSaysWhenItCutARequestShort() throws Exception {
        start(NEVER, call -> HANG);
        Promise<Reply> reply = load.get("/quote/7", "r7");
        eventually().untilAsserted(() -> assertThat(calls).hasSize(2));

        assertThat(endpoint.drain(ofMillis(1))).isFalse();
        reply.cancel();
    }

    /** Returns how many were accepted. The others must have been refused. */
    private int assertAcceptedRequestsWereAnswered(List<Reply> replies) {
        assertThat(lines)
                .filteredOn(line -> !line.id().equals("r" + line.customer()))
                .isEmpty();
        assertThat(calls)
                .filteredOn(call -> !call.requestId().equals("r" + call.customer()))
                .isEmpty();
        Map<Integer, List<Line>> logs = lines.stream().collect(Collectors.groupingBy(Line::customer));
        for (int customer = 0; customer < replies.size(); customer++) {
            Reply reply = replies.get(customer);
            List<Line> log = logs.get(customer);
            if (log == null) {
                assertThat(reply).as("customer %d", customer).isEqualTo(Reply.CLOSING);
                continue;
            }
            assertThat(log).extracting(Line::message).containsOnlyOnce("accepted", "answering " + reply.status());
            if (Load.isCleanError(reply)) {
                assertThat(mostFailuresOfOneBackEnd(log)).as("%s", log).isEqualTo(3);
            } else {
                assertThat(reply).as("%s", log).isEqualTo(Load.rightAnswer(customer));
            }
        }
        return logs.size();
    }

    private static long mostFailuresOfOneBackEnd(List<Line> log) {
        return Stream.of("prices failed", "discounts failed")
                .mapToLong(start -> log.stream()
                        .filter(line -> line.message().startsWith(start))
                        .count())
                .max()
                .orElseThrow();
    }

    private void start(Duration timeout, Function<Call, Act> plan) throws IOException {
        Function<Call, Act> recorded = call -> {
            calls.add(call);
            return plan.apply(call);
        };
        FakeBackend prices = closeLater(FakeBackend.prices(recorded));
        FakeBackend discounts = closeLater(FakeBackend.discounts(recorded));
        Quotes.Log log = (id, customer, message) -> lines.add(new Line(id, customer, message));
        Quotes quotes = create(new Quotes.Setup(basket, prices.client(), discounts.client(), timeout, log));
        started.push(() -> quotes.closeGracefully(Duration.ZERO));
        endpoint = closeLater(new Endpoint(quotes, log));
        load = new Load(endpoint.uri());
    }

    private <T extends AutoCloseable> T closeLater(T resource) {
        started.push(resource);
        return resource;
    }

    private Reply quote() throws Exception {
        return await(load.get("/quote/7", "r7"));
    }
}
