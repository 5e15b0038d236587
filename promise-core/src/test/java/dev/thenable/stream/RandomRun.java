package dev.thenable.stream;

import static dev.thenable.stream.RandomStage.END;
import static dev.thenable.testing.Patience.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.UnhandledRejectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Builds the pipeline of one seed, reads it on a loop of its own, perhaps interrupts it, and checks what happened. */
final class RandomRun {
    /** A failure that the test put there. */
    static final class Planned extends RuntimeException {
        private static final long serialVersionUID = 1;

        Planned(String where) {
            super(where, null, true, false);
        }
    }

    private enum Reader {
        NEXT,
        FOR_EACH,
        FOR_EACH_THEN,
        FOLD
    }

    private enum Interruption {
        CANCEL,
        CLOSE,
        CLOSE_ASYNC,
        CLOSE_LOOP
    }

    private static final int[] DELAYS = {0, 0, 0, 1, 1, 2, 3, 5, 8};

    /** Longer than any release, and shorter than the long delay, so that a forgotten timer is still there. */
    private static final Duration RELEASE_TIME = Duration.ofSeconds(1);

    final Random random;
    final EventLoop loop =
            EventLoop.builder().virtualTime().stallThreshold(PATIENCE).build();
    boolean loopClosed;

    private final long seed;
    private final Reader reader;
    private final Interruption interruption;
    private final int readerFailsAt;
    private final Planned readerFailure = new Planned("reader");
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();
    private final Queue<Throwable> reports = new ConcurrentLinkedQueue<>();
    private final List<Handle> ownTimers = new ArrayList<>();
    private final List<String> received = new ArrayList<>();
    private final CompletableFuture<Object> ending = new CompletableFuture<>();

    private RandomStage last;
    private AsyncStream<String> stream;
    private Promise<?> reading;
    private Promise<?> closing;
    private int ids;
    private int stepsToInterruption = -1;
    private boolean interrupted;
    private int mostReceived = Integer.MAX_VALUE;
    private boolean working;

    RandomRun(long seed) {
        this.seed = seed;
        random = new Random(new SplittableRandom(seed).nextLong()); // neighbouring seeds would begin alike
        reader = Reader.values()[random.nextInt(4)];
        interruption = Interruption.values()[random.nextInt(4)];
        readerFailsAt = reader != Reader.NEXT && oneIn(10) ? random.nextInt(5) : -1;
    }

    // For the stages

    int nextId() {
        return ids++;
    }

    boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    int delay() {
        return oneIn(30) ? 60_000 : DELAYS[random.nextInt(DELAYS.length)];
    }

    long now() {
        return Duration.ofNanos(loop.nanoTime()).toMillis();
    }

    /** With no delay, the promise has settled already, or the error is thrown. */
    <T> Promise<T> after(int millis, Supplier<T> value) {
        return millis == 0
                ? Promise.resolve(value.get())
                : Promise.sleep(Duration.ofMillis(millis)).map(slept -> value.get());
    }

    /**
     * Sets a timer that is not the stream's to clear. Like a producer on another thread, its task still runs if the loop
     * closes: a read that waits on anything but its own loop's work learns of that with its next outcome (L2).
     */
    void schedule(int millis, Runnable task) {
        Promise<Void> timer = Promise.sleep(Duration.ofMillis(millis));
        timer.onSettled((slept, cancelled) -> {
            if (cancelled == null || (loopClosed && !ending.isDone())) {
                task.run();
            }
        });
        ownTimers.add(timer::cancel);
    }

    /** An assertion for code on the loop, where a throw would only fail the stream. */
    void require(boolean holds, String otherwise) {
        if (!holds) {
            violations.add(otherwise);
        }
    }

    /** An item has left some stage. */
    void step() {
        if (stepsToInterruption-- == 0) {
            interrupt(1);
        }
    }

    // Running

    /** Returns how the run ended, in a word. */
    String check() {
        try {
            Object outcome;
            try (loop) {
                loop.setErrorHandler(reports::add);
                loop.execute(this::start);
                outcome = ending.get(20, SECONDS);
            }
            verify(outcome);
            return interrupted ? interruption.name() : outcome.equals(END) ? "END" : "FAILURE";
        } catch (Exception | AssertionError wrong) {
            throw new AssertionError(
                    "Seed %d: %s, %s, received %s, ended with %s, reported %s%n%s%s"
                            .formatted(
                                    seed,
                                    reader,
                                    interrupted ? interruption : "not interrupted",
                                    received,
                                    ending.getNow("nothing"),
                                    reports,
                                    last == null ? "" : last.describe(""),
                                    wrong),
                    wrong);
        }
    }

    private void start() {
        last = RandomOperators.pipeline(this, random.nextInt(6));
        last.readEagerly = reader != Reader.FOR_EACH_THEN && reader != Reader.NEXT;
        stream = isReadBare() ? last.stream : last.recorded();
        switch (random.nextInt(4)) {
            case 0 -> schedule(random.nextInt(12), () -> interrupt(0));
            case 1 -> stepsToInterruption = random.nextInt(12);
            default -> {}
        }
        if (reader == Reader.NEXT) {
            readNext();
            return;
        }
        reading = switch (reader) {
            case FOR_EACH -> stream.forEach(this::receive);
            case FOR_EACH_THEN -> stream.forEachThen(this::work);
            default ->
                stream.fold("", (all, item) -> all + receive(item))
                        .tap(all -> require(all.equals(String.join("", received)), "fold gave " + all));
        };
        reading.onSettled((value, error) -> ended(error));
    }

    /** With no operator in between, an item that is not received can go back to its generator. */
    private boolean isReadBare() {
        return last.name.startsWith("generate");
    }

    private String receive(String item) {
        received.add(item);
        if (isReadBare()) {
            last.record(item);
        }
        if (received.size() - 1 == readerFailsAt) {
            throw readerFailure;
        }
        return item;
    }

    private Promise<?> work(String item) {
        require(!working, "forEachThen did not wait for its work");
        working = true;
        receive(item);
        return after(delay(), () -> working = false);
    }

    private void readNext() {
        if (loopClosed) {
            stream.closeAsync().onSettled((done, error) -> ended(error)); // no read is there to notice
            return;
        }
        var next = stream.next();
        reading = next;
        next.onSettled((item, error) -> {
            if (error != null || item.isEmpty()) {
                ended(error);
                return;
            }
            receive(item.get());
            after(oneIn(3) && !loopClosed ? delay() : 0, () -> true).onSettled((paused, closed) -> readNext());
        });
        if (interrupted && interruption == Interruption.CANCEL) {
            next.cancel(); // the read before had its item already
        }
    }

    /** @param inFlight how many items are on their way to the reader in the calls below this one */
    private void interrupt(int inFlight) {
        interrupted = true;
        switch (interruption) {
            case CANCEL -> {
                if (reading != null) {
                    reading.cancel();
                }
            }
            case CLOSE -> stream.close();
            case CLOSE_ASYNC ->
                closing = stream.closeAsync()
                        .tap(done -> require(last.isAllReleased(), "closeAsync settled before the release"));
            case CLOSE_LOOP -> {
                loopClosed = true;
                loop.close();
            }
        }
        if (reader != Reader.NEXT && !loopClosed) {
            mostReceived = received.size() + inFlight;
        } else if (interruption == Interruption.CLOSE || interruption == Interruption.CLOSE_ASYNC) {
            mostReceived = received.size() + 1; // a next() may have its item, and its handler be yet to run
        }
    }

    private void ended(Throwable error) {
        ownTimers.forEach(Handle::cancel);
        stepsToInterruption = -1;
        Object outcome = error == null ? END : error;
        if (loopClosed) {
            ending.complete(outcome);
        } else if (error instanceof CancellationException) {
            loop.setTimeout(RELEASE_TIME, () -> requireNothingLeft(outcome));
        } else {
            require(last.isAllReleased(), "the ending came before the release");
            loop.execute(() -> requireNothingLeft(outcome));
        }
    }

    private void requireNothingLeft(Object outcome) {
        require(last.isAllReleased(), "a source was not released once");
        require(loop.stats().timers() == 0, "a timer was left");
        require(loop.stats().suspendedBodies() == 0, "a body was left");
        require(closing == null || closing.state() == Promise.State.FULFILLED, "closeAsync was not fulfilled");
        ending.complete(outcome);
    }

    private void verify(Object outcome) throws Exception {
        require(last.isAllReleased(), "a source was not released once, with the loop closed");
        Set<Object> modelled = last.model.call();
        assertThat(violations).isEmpty();
        // A failure that no read was left to get may be reported, as it is (E4) or as unhandled (E3).
        assertThat(reports)
                .allMatch(report -> (report instanceof UnhandledRejectionException ? report.getCause() : report)
                        instanceof Planned);
        assertThat(received).hasSizeLessThanOrEqualTo(mostReceived);
        int dropped = interrupted && received.size() < last.items.size() ? 1 : 0;
        assertThat(received).isEqualTo(last.items.subList(0, last.items.size() - dropped));

        boolean readerFailed = readerFailsAt >= 0 && received.size() > readerFailsAt;
        Set<Object> allowed = readerFailed ? Set.of(readerFailure) : modelled;
        if (!interrupted || !isCausedByInterruption(outcome)) {
            assertThat(outcome).as("the ending").isIn(allowed);
        }
    }

    private boolean isCausedByInterruption(Object outcome) {
        return switch (interruption) {
            case CANCEL -> outcome instanceof CancellationException;
            case CLOSE, CLOSE_ASYNC ->
                reader == Reader.NEXT ? outcome.equals(END) : outcome instanceof CancellationException;
            case CLOSE_LOOP ->
                outcome instanceof CancellationException || (reader == Reader.NEXT && outcome.equals(END));
        };
    }
}
