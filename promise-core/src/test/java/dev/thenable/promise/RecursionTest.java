package dev.thenable.promise;

import static dev.thenable.testing.FullClose.closeFully;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.ChildJvm;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Try;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag(LoopExtension.HOSTED_TOO)
class RecursionTest extends PromiseFixture {
    /** Keeps every round's promise. The last round waits for {@code end}. */
    private static Promise<String> recurse(
            int left, Supplier<Promise<?>> fetch, Promise<String> end, List<Promise<String>> rounds, boolean pinned) {
        if (left == 0) {
            return end;
        }
        Promise<String> round = fetch.get().then(page -> recurse(left - 1, fetch, end, rounds, pinned));
        rounds.add(round);
        if (pinned) {
            // Having had two consumers keeps it in the chain, and takes no tick.
            Promise<?> one = round.shield();
            round.shield().cancel();
            one.cancel();
        }
        return round;
    }

    /** Logs the state of every round at every tick, while it meddles with some of them at random. */
    private List<String> history(int seed, boolean pinned) throws Exception {
        var random = new Random(seed);
        List<String> history = new ArrayList<>();
        List<Promise<String>> rounds = new ArrayList<>();
        Resolver<String> done = Promise.resolver();
        test.call(() -> {
            Resolver<String> end = Promise.resolver();
            end.onCancel(() -> history.add("stopped"));
            Supplier<Promise<?>> fetch = () ->
                    random.nextBoolean() ? Promise.resolve() : Promise.resolve().map(none -> null);
            Promise<String> outer = recurse(12 + random.nextInt(20), fetch, end.promise(), rounds, pinned);
            outer.onSettled((value, error) -> history.add("outer " + outer.state()));
            int endsAt = 70 + random.nextInt(10);
            int meddlesOnceIn = 5 + random.nextInt(60);
            EventLoop.current().queueMicrotask(new Runnable() {
                int tick;

                @Override
                public void run() {
                    if (tick == endsAt) {
                        end.complete("value", seed % 3 == 0 ? boom : null);
                    }
                    if (random.nextInt(meddlesOnceIn) == 0) {
                        int index = random.nextInt(rounds.size());
                        Promise<String> round = rounds.get(index);
                        switch (random.nextInt(tick < 60 ? 4 : 6)) {
                            case 0, 1 -> round.onSettled((value, error) -> history.add(index + " gave " + value));
                            case 2, 3 -> history.add("peek " + round.state());
                            case 4 -> history.add("cancel " + round.cancel());
                            default ->
                                history.add(
                                        "withdraw " + round.map(value -> value).cancel());
                        }
                    }
                    // Looking settles a round for good, so half of the runs look only at the end.
                    history.add(seed % 2 == 0 || tick == 130 ? tick + " " + rounds : "tick");
                    if (tick++ < 130) {
                        EventLoop.current().queueMicrotask(this);
                    } else {
                        done.resolve("done");
                    }
                }
            });
            return null;
        });
        done.promise().join();
        return test.call(() -> List.copyOf(history)); // after the ticks that are still queued
    }

    @Test
    void l4_o2_roundsThatWereTakenOutBehaveTickForTickLikeThoseThatWereNot() throws Exception {
        test.loop().setErrorHandler(cancelsLeaveErrorsUnhandled -> {});
        for (int seed = 0; seed < 400; seed++) {
            assertIterableEquals(history(seed, true), history(seed, false), "seed " + seed);
        }
    }

    @Test
    void l4_c2_aTimeoutOnTheOuterPromiseStopsTheCurrentRoundAndCancelsThoseKept() throws Exception {
        List<Promise<String>> rounds = new ArrayList<>();
        Promise<Try<String>> outcome = test.call(() -> {
            Promise<String> end = Promise.create(resolver -> resolver.onCancel(() -> log.add("stopped")));
            return recurse(100, Promise::resolve, end, rounds, false)
                    .timeout(ofMillis(1))
                    .settled();
        });

        assertThat(outcome.join().getCause()).isInstanceOf(TimeoutException.class);
        assertThat(log).containsExactly("stopped");
        assertThat(rounds).hasSize(100).allMatch(round -> round.state() == Promise.State.CANCELLED);
    }

    @Test
    void l4_e3_anErrorOfTheLastRoundIsReportedOnce() throws Exception {
        List<Promise<String>> rounds = new ArrayList<>();
        Resolver<String> end = Promise.resolver();
        test.run(() -> recurse(100, Promise::resolve, end.promise(), rounds, false));
        test.run(() -> end.reject(boom));

        assertThat(rounds).allMatch(round -> round.exceptionNow() == boom);
        closeFully(test.loop());
        assertThat(test.takeReports())
                .singleElement()
                .extracting(Throwable::getCause)
                .isSameAs(boom);
    }

    @Test
    void l4_l2_theOutcomeReachesEveryRoundAfterTheLoopHasClosed() throws Exception {
        List<Promise<String>> rounds = new ArrayList<>();
        Resolver<String> end = Promise.resolver();
        test.run(() -> recurse(100, Promise::resolve, end.promise(), rounds, false));
        closeFully(test.loop());
        end.resolve("late");

        assertThat(rounds.get(50).join()).isEqualTo("late");
        assertThat(rounds.get(0).join()).isEqualTo("late");
    }

    @Test
    void l4_t3_anotherThreadMayAttachToOrCancelAnyRoundWhileTheRecursionRuns() {
        var random = new Random(17);
        for (int trial = 0; trial < 200; trial++) {
            List<Promise<String>> rounds = new CopyOnWriteArrayList<>();
            Promise<String> outer = Promise.startOn(
                    test.loop(), () -> recurse(300, Promise::resolve, Promise.resolve("end"), rounds, false));
            List<Promise<?>> attached = new ArrayList<>();
            boolean cancelled = false;
            while (outer.state() == Promise.State.PENDING && attached.size() < 50) {
                if (!rounds.isEmpty()) {
                    Promise<String> round = rounds.get(Math.max(0, rounds.size() - 1 - random.nextInt(3)));
                    cancelled |= trial % 2 == 0 && random.nextInt(20) == 0 && round.cancel();
                    attached.add(round.settled());
                }
            }

            assertThat(outer.settled().join().isFailure()).isEqualTo(cancelled);
            Promise.gather(attached).join();
        }
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    @Tag("large")
    void l4_threeMillionRoundsFitIn32Megabytes() throws Exception {
        assertFitsIn32Megabytes(3_000_000);
    }

    @Test
    @Tag("slow")
    @Tag(LoopExtension.NOT_HOSTED)
    @Timeout(600)
    void l4_fiftyMillionRoundsFitIn32Megabytes() throws Exception {
        assertFitsIn32Megabytes(50_000_000);
    }

    private static void assertFitsIn32Megabytes(int rounds) throws Exception {
        assertThat(ChildJvm.run(Paging.class, List.of("-Xmx32m"), Duration.ofMinutes(9), "" + rounds))
                .contains("alone 0, side by side (0, 0)");
    }

    static final class Paging {
        static Promise<Integer> page(int left, boolean asTasks) {
            Promise<Integer> fetch = asTasks
                    ? Promise.create(reply -> EventLoop.current().execute(() -> reply.resolve(left - 1)))
                    : Promise.resolve(left - 1);
            return fetch.then(next -> next == 0 ? Promise.resolve(0) : page(next, asTasks));
        }

        public static void main(String[] args) throws Exception {
            int rounds = Integer.parseInt(args[0]);
            Async.run(() -> System.out.println("alone "
                    + page(rounds, true).timeout(ofSeconds(500)).join() + ", side by side "
                    + Promise.gather(page(rounds, false), page(rounds, false)).join()));
        }
    }
}
