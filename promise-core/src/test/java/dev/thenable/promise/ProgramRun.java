package dev.thenable.promise;

import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.PATIENCE;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Ledger.Item;
import dev.thenable.promise.ProgramPart.Place;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/**
 * Runs one random program, stops it at a random moment, and checks what it leaves. The seed fixes the program and the
 * moment, but not how threads interleave.
 */
final class ProgramRun {
    private static final int DEPTH = 4;

    /** For a program that may never end. Most others do within it. */
    private static final Duration SHORT_GRACE = ofMillis(10);

    private enum Stop {
        CANCEL,
        CLOSE,
        CANCEL_AND_CLOSE,
        CLOSE_GRACEFULLY,
        CANCEL_AND_CLOSE_GRACEFULLY,
        SHUT_DOWN,
        CANCEL_AND_SHUT_DOWN;

        boolean cancels() {
            return this != CLOSE && this != CLOSE_GRACEFULLY && this != SHUT_DOWN;
        }

        boolean isGraceful() {
            return this == CLOSE_GRACEFULLY || this == CANCEL_AND_CLOSE_GRACEFULLY;
        }

        boolean shutsDown() {
            return this == SHUT_DOWN || this == CANCEL_AND_SHUT_DOWN;
        }
    }

    private final ProgramWorld world;
    private final ProgramPart program;
    private final Ambush.Plan plan;
    private final Stop stop;
    private final String story;
    private final AtomicInteger ended = new AtomicInteger();
    private final AtomicBoolean endedByItself = new AtomicBoolean();
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final CountDownLatch stopped = new CountDownLatch(1);

    private ProgramRun(long seed, ProgramWorld world, boolean virtual) {
        List<Stop> stops = Stream.of(Stop.values())
                .filter(any -> !(virtual && any.shutsDown()))
                .toList();
        var random = new Random(seed);
        this.world = world;
        plan = Ambush.Plan.draw(random, 25);
        stop = random.nextInt(4) == 0 ? Stop.CANCEL : stops.get(random.nextInt(stops.size()));
        program = new RandomProgram(random, stop == Stop.CANCEL, stop != Stop.CANCEL || !virtual)
                .draw(1 + random.nextInt(DEPTH));
        story = "Seed " + seed + ", " + stop + " " + plan + ": " + program;
    }

    static void checkInVirtualTime(long seed) {
        EventLoop loop =
                EventLoop.builder().virtualTime().stallThreshold(PATIENCE).build();
        var run = new ProgramRun(seed, new ProgramWorld(loop, ofMillis(1)), true);
        run.tellingTheStory(run::inVirtualTime);
    }

    /** A hosted loop has no virtual time (H3), so the program is sped up. */
    static void checkOnAHost(long seed) {
        ExecutorService host = Executors.newSingleThreadExecutor();
        try {
            EventLoop loop =
                    EventLoop.builder().host(host).stallThreshold(PATIENCE).build();
            var run = new ProgramRun(seed, new ProgramWorld(loop, ofNanos(50_000)), false);
            run.tellingTheStory(() -> run.onAHost(host));
        } finally {
            host.shutdown();
        }
    }

    private void tellingTheStory(ThrowingRunnable run) {
        try (EventLoop loop = world.loop) {
            run.run();
            if (stop.isGraceful() || stop == Stop.CANCEL) {
                closeGracefully();
            }
            closeFully(loop);
            world.ledger.checkEveryUsingReleased();
            // What comes after the close is dealt with on other threads and on the shared loop (L2).
            eventually().untilAsserted(this::checkWhatIsLeft);
        } catch (Throwable failure) {
            throw new AssertionError(story, failure);
        }
    }

    /** All that a cancelled program leaves behind settles, so the loop must find that it has nothing left to wait for. */
    private void closeGracefully() {
        boolean finished = closeFully(world.loop, stop.cancels() ? PATIENCE : SHORT_GRACE);
        if (stop.cancels()) {
            assertThat(finished)
                    .as("closes gracefully, with %s", world.loop.dump())
                    .isTrue();
        }
        if (finished) {
            assertThat(endedByItself)
                    .as("ends before the loop cancels anything")
                    .isTrue();
            world.ledger.checkEveryHandlerRan();
        }
    }

    private void inVirtualTime() throws InterruptedException {
        if (stop != Stop.CANCEL) {
            world.loop.execute(() -> start(world.loop::close));
            awaitStop();
            return;
        }
        // Set in the program's own turn, or the clock would first jump to the end of every wait.
        Promise.startOn(world.loop, () -> {
                    start(() -> {});
                    return Promise.sleep(ofSeconds(10)).thenAccept(slept -> checkAtRest());
                })
                .join();
    }

    private void onAHost(ExecutorService host) throws InterruptedException {
        world.loop.execute(() -> start(stop.shutsDown() ? host::shutdown : world.loop::close));
        awaitStop();
        if (stop == Stop.CANCEL) {
            eventually().untilAsserted(this::checkAtRest);
        } else if (stop.shutsDown()) {
            host.shutdown();
            assertThat(host.awaitTermination(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .as("the host terminates")
                    .isTrue();
        }
    }

    private void start(Runnable endTheLoop) {
        var ambush = new Ambush(world, plan, null);
        Promise<?> root = startProgram(new Place(world, ambush, null, false));
        ambush.arm(() -> {
            if (stopping.compareAndSet(false, true)) {
                if (stop.cancels()) {
                    root.cancel();
                }
                // Elsewhere closing would wait for the program, perhaps for this very thread, so the test's does it.
                if (stop != Stop.CANCEL && !stop.isGraceful() && world.loop.inLoop()) {
                    endTheLoop.run();
                }
                stopped.countDown();
            }
        });
    }

    private void awaitStop() throws InterruptedException {
        assertThat(stopped.await(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as("the moment comes")
                .isTrue();
    }

    private Promise<?> startProgram(Place place) {
        try {
            Promise<?> root = program.start(place).andFinally(() -> {
                endedByItself.set(!Loop.behind(world.loop).hasCancelledWork());
                ended.incrementAndGet();
            });
            root.onSettled((value, error) -> {
                if (error != null) {
                    world.ledger.received(error);
                }
            });
            return root;
        } catch (Exception error) {
            throw new AssertionError("The program did not start", error);
        }
    }

    private void checkAtRest() {
        assertThat(ended).as("ends without a close").hasValue(1);
        assertThat(world.loop.stats().timers()).as("timers").isZero();
        assertThat(world.loop.stats().suspendedBodies()).as("bodies").isZero();
    }

    private void checkWhatIsLeft() {
        assertThat(ended).as("ends").hasValue(1);
        assertThat(world.threadsAreDone()).as("threads are done").isTrue();
        while (world.queue.size() > 0) {
            world.queue.poll(ofSeconds(1)).join().forEach(Item::givenBack);
        }
        world.ledger.check();
    }
}
