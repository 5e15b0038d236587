package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.FullClose.closeFully;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.thenable.testing.LoopExtension;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class NamedTest extends PromiseFixture {
    private static <T> Promise<T> never() {
        return Promise.create(resolver -> resolver.onCancel(() -> {}));
    }

    private String dump() {
        return test.loop().dump();
    }

    @Test
    void d2_hasItsSourcesOutcomeAndPassesACancelOn() {
        inBody(() -> {
            assertThat(await(after(1, "value").named("a"))).isEqualTo("value");
            assertThat(await(Promise.resolve().named("a"))).isNull();
            assertThat(errorOf(failAfter(1, boom).named("a"))).isSameAs(boom);

            Promise<?> source = never();
            source.named("a").cancel();
            assertThat(source.state()).isEqualTo(Promise.State.CANCELLED);
            assertThat(dump()).doesNotContain("\"a\"");
            assertThatNullPointerException()
                    .isThrownBy(() -> source.named(null))
                    .withMessageContaining("name");
        });
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void d2_aDumpGivesTheAgeOfEachPendingName() {
        inBody(() -> {
            Promise<?> first = never().named("load");
            await(Promise.sleep(ofMillis(30)));
            Promise<?> rest = Promise.gather(never().named("load"), never().named("save"));
            await(Promise.sleep(ofMillis(12)));

            assertThat(dump().lines())
                    .contains(
                            "2 promises \"load\", the oldest pending for 42 ms", "promise \"save\", pending for 12 ms");
            first.cancel();
            rest.cancel();
        });
    }

    @Test
    void d2_aNameGivenOffAnyLoopShowsOnTheLoopThatDoesTheWork() {
        Resolver<String> gate = Promise.resolver();
        Promise<String> request =
                async(test.loop(), () -> await(gate.promise())).named("request");

        assertThat(dump()).contains("promise \"request\", pending for");
        gate.resolve("done");
        assertThat(request.join()).isEqualTo("done");
        assertThat(dump()).doesNotContain("request");
    }

    @Test
    void d2_aNamedPromiseSettlesAndLeavesTheDumpAfterItsLoopHasClosed() throws Exception {
        Resolver<String> gate = Promise.resolver();
        Promise<String> named = test.call(() -> gate.promise().named("late"));
        closeFully(test.loop());
        gate.resolve("done");

        assertThat(named.join()).isEqualTo("done");
        assertThat(dump()).doesNotContain("late");
    }

    @Test
    void d2_aDumpOfManyNamesShowsTheOldestAndCountsTheRest() throws Exception {
        Promise<?> all = test.call(() -> Promise.gather(
                IntStream.range(0, 10_000).mapToObj(i -> never().named("r" + i)).toList()));

        assertThat(dump()).contains("\"r0\"", "9950 younger promises").hasSizeLessThan(4_000);
        all.cancel();
    }

    @Test
    void d2_aDumpCountsForeignFuturesUntilTheyCompleteOrAreCancelled() throws Exception {
        CompletableFuture<String> completed = new CompletableFuture<>();
        io.vavr.concurrent.Promise<String> ofVavr = io.vavr.concurrent.Promise.make(Runnable::run);
        Promise<?> cancelled = test.call(() -> {
            Promise.from(completed).map(String::length);
            Promise.from(ofVavr.future());
            return Promise.from(new CompletableFuture<String>());
        });
        assertThat(dump()).contains("3 chains wait on foreign futures");

        completed.complete("");
        test.run(cancelled::cancel);
        assertThat(dump()).contains("1 chain waits on a foreign future");

        ofVavr.success("");
        assertThat(dump()).doesNotContain("foreign");
    }

    private String timeoutMessage(Callable<Promise<?>> chain) throws Exception {
        // Its consumer is there from the start, however slow this thread is (E3).
        return test.call(() -> chain.call().settled()).join().getCause().getMessage();
    }

    @Test
    void d2_aTimeoutNamesTheNearestPendingName() throws Exception {
        var limit = ofMillis(5);

        assertThat(timeoutMessage(
                        () -> never().named("far").named("near").map(x -> x).timeout(limit)))
                .isEqualTo("No result within PT0.005S for \"near\"");
        assertThat(timeoutMessage(() -> Promise.gather(Promise.resolve().named("done"), never().named("slow"))
                        .timeout(limit)
                        .named("request")))
                .endsWith("for \"slow\"");
        assertThat(timeoutMessage(
                        () -> async(() -> await(never().named("awaited"))).timeout(limit)))
                .endsWith("for \"awaited\"");
        assertThat(timeoutMessage(() -> never().timeout(limit).map(x -> x).named("request")))
                .endsWith("for \"request\"");
        assertThat(timeoutMessage(() -> never().timeout(limit))).isEqualTo("No result within PT0.005S");
    }

    @Test
    void d2_anUnhandledRejectionNamesTheLastNameThatItPassed() throws Exception {
        test.run(() -> {
            Promise.reject(boom).named("far").named("near").map(x -> x).andFinally(() -> {});
            Promise.gather(List.of(Promise.reject(boom).named("input")));
            Promise.resolve().named("source").map(x -> throwBoom());
        });
        closeFully(test.loop());

        assertThat(test.takeReports())
                .extracting(report -> report.getMessage().replaceAll("A promise was rejected (.*) and nothing.*", "$1"))
                .containsExactlyInAnyOrder("in \"near\"", "in \"input\"", "in \"source\"");
    }

    @Test
    void d2_aNameCannotForgeALine() throws Exception {
        String forged = "x\"\nsuspended body\r\u2028\u0085\u001b[2K";
        String shown = "\"x\\\"\\nsuspended body\\r\\u2028\\u0085\\u001b[2K\"";
        Promise<?> pending = test.call(() -> Promise.gather(never().named(forged), never().named("y".repeat(9_999))));

        assertThat(dump()).contains(shown, "y\"...").hasLineCount(4).hasSizeLessThan(600);
        assertThat(timeoutMessage(() -> pending.timeout(ofMillis(1)))).endsWith(shown);
        test.run(() -> Promise.reject(boom).named(forged));
        closeFully(test.loop());
        assertThat(test.takeReport().getMessage()).contains(shown).hasLineCount(1);
    }

    private static Promise<Object> afterRounds(int rounds, Supplier<Promise<Object>> last) {
        return rounds == 0 ? last.get() : Promise.sleep(ofMillis(1)).then(slept -> afterRounds(rounds - 1, last));
    }

    @Test
    void d2_l4_aTimeoutDeepInARecursionFindsItsName() throws Exception {
        assertThat(timeoutMessage(() ->
                        afterRounds(20, () -> never().timeout(ofMillis(5))).named("poller")))
                .endsWith("for \"poller\"");
    }
}
