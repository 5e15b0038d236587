package dev.thenable.loop;

import static dev.thenable.testing.HeldWatchdog.whileWatchdogIsHeld;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.testing.ChildJvm;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How a loop runs on a host (H1 to H3). */
class HostedTest extends HostFixture {
    private static final int FLOOD = 20_000;

    private final SteppedHost stepped = new SteppedHost();

    /** Its fields are plain, so two turns at once, or one that misses the last one's writes, lose a count. */
    private static final class Actor {
        final EventLoop loop;
        int received;

        Actor(EventLoop loop) {
            this.loop = loop;
        }
    }

    @Test
    void h1_thousandsOfLoopsOnAPoolEachRunOneTaskAtATime() throws Exception {
        ExecutorService pool = owned(Executors.newFixedThreadPool(4));
        List<Actor> actors = Stream.generate(
                        () -> new Actor(EventLoop.builder().host(pool).build()))
                .limit(2_000)
                .toList();
        var done = new CountDownLatch(actors.size());

        IntStream.range(0, actors.size()).forEach(first -> pass(actors, first, 50, done));

        assertThat(done.await(30, SECONDS)).isTrue();
        for (Actor actor : actors) {
            assertThat(on(actor.loop, () -> actor.received)).isEqualTo(50);
            actor.loop.close();
        }
    }

    private static void pass(List<Actor> actors, int to, int hops, CountDownLatch done) {
        Actor actor = actors.get(to % actors.size());
        actor.loop.execute(() -> {
            actor.received++;
            if (hops == 1) {
                done.countDown();
            } else {
                pass(actors, to + 1, hops - 1, done);
            }
        });
    }

    @Test
    void h1_aPoolWithFreeThreadsBeginsNoTurnWhileOneRuns() throws Exception {
        var turns = new AtomicInteger();
        ExecutorService pool = owned(Executors.newFixedThreadPool(4));
        EventLoop loop = loopOn(task -> {
            turns.incrementAndGet();
            pool.execute(task);
        });
        CountDownLatch release = occupy(loop);

        loop.execute(() -> {});

        assertThat(turns).hasValue(1);
        release.countDown();
    }

    @Test
    void h1_aFloodOfTasksIsSpreadOverTheHostsTasksInOrder() {
        EventLoop loop = loopOn(stepped);
        List<Integer> order = new ArrayList<>();
        IntStream.range(0, FLOOD)
                .forEach(i -> loop.execute(() -> {
                    order.add(2 * i);
                    loop.queueMicrotask(() -> order.add(2 * i + 1));
                }));

        stepped.step();
        int inOneGo = order.size();
        stepped.stepUntilIdle();
        stepped.releaseTo(host);

        assertThat(inOneGo).isBetween(1, FLOOD / 2);
        assertThat(order).isEqualTo(IntStream.range(0, 2 * FLOOD).boxed().toList());
    }

    @Test
    void h1_aRunawayMicrotaskChainLetsTheHostAndTheLoopGoOn() throws Exception {
        EventLoop loop = loopOn(host);
        var stop = new AtomicBoolean();
        on(loop, () -> {
            chain(loop, stop);
            return null;
        });

        try {
            assertThat(on(host, () -> "host")).isEqualTo("host");
            assertThat(on(loop, () -> "loop")).isEqualTo("loop");
        } finally {
            stop.set(true);
        }
    }

    private static void chain(EventLoop loop, AtomicBoolean stop) {
        if (!stop.get()) {
            loop.queueMicrotask(() -> chain(loop, stop));
        }
    }

    @Test
    void h1_dueTimersAreSpreadOverTheHostsTasksAndStillPrecedeNewerTasks() {
        EventLoop loop = loopOn(stepped);
        List<Integer> order = new ArrayList<>();
        loop.execute(() -> IntStream.range(0, FLOOD).forEach(i -> loop.setTimeout(Duration.ZERO, () -> order.add(i))));
        while (order.isEmpty()) {
            stepped.step();
        }
        int inOneGo = order.size();

        loop.execute(() -> order.add(FLOOD));
        stepped.stepUntilIdle();
        stepped.releaseTo(host);

        assertThat(inOneGo).isLessThan(FLOOD / 2);
        assertThat(order).isEqualTo(IntStream.rangeClosed(0, FLOOD).boxed().toList());
    }

    @Test
    void h1_anIdleLoopGivesItsHostNothingToDoEvenAfterACancelledTimer() throws Exception {
        EventLoop loop = loopOn(stepped);
        assertThat(stepped.queued).isEmpty();

        Duration delay = Duration.ofMillis(50);
        CountDownLatch releaseAlarms = occupyAlarms(); // or a slow test would see the alarm of a timer still live
        try {
            Handle timer = loop.setTimeout(delay, () -> {});
            stepped.stepUntilIdle();
            timer.cancel();
            stepped.stepUntilIdle();
        } finally {
            releaseAlarms.countDown();
        }
        // One thread wakes all hosted loops, in order, so this comes after the cancelled timer's time.
        var later = new CompletableFuture<Void>();
        loopOn(host).setTimeout(delay.plusMillis(10), () -> later.complete(null));
        later.get(20, SECONDS);

        assertThat(stepped.queued).isEmpty();
        stepped.releaseTo(host);
    }

    /** Holds the thread that wakes hosted loops, inside a host's {@code execute}. */
    private CountDownLatch occupyAlarms() {
        var errands = new ConcurrentLinkedQueue<Runnable>();
        EventLoop beating = loopOn(turn -> {
            if (Thread.currentThread().getName().equals("thenable-host-alarms")) {
                Stream.ofNullable(errands.poll()).forEach(Runnable::run);
            }
            host.execute(turn);
        });
        Handle beat = beating.setInterval(MOMENT, () -> {});
        try {
            return occupy(errands::add);
        } finally {
            beat.cancel();
        }
    }

    @Test
    void h2_codeIsOnTheLoopOnlyWithinItsTurns() throws Exception {
        EventLoop loop = loopOn(host);

        assertThat(on(loop, Thread::currentThread)).isSameAs(on(host, Thread::currentThread));
        assertThat(on(loop, loop::inLoop)).isTrue();
        assertThat(on(loop, EventLoop::current)).isSameAs(loop);
        assertThat(on(host, loop::inLoop)).isFalse();
        assertThat(on(host, EventLoop::current)).isSameAs(EventLoop.shared());
    }

    @Test
    void h2_aTurnNeitherSeesNorLosesItsHostsInterrupt() {
        EventLoop loop = loopOn(stepped);
        var seen = new AtomicBoolean(true);
        loop.execute(() -> seen.set(Thread.currentThread().isInterrupted()));

        Thread.currentThread().interrupt();
        stepped.step();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(seen).isFalse();
        stepped.releaseTo(host);
    }

    @Test
    void h2_anEventLoopCanBeAHost() throws Exception {
        EventLoop guest = loopOn(test.loop());
        var fired = new CompletableFuture<EventLoop>();

        guest.setTimeout(MOMENT, () -> fired.complete(EventLoop.current()));

        assertThat(fired.get(20, SECONDS)).isSameAs(guest);
        assertThat(on(guest, Thread::currentThread)).isSameAs(test.call(Thread::currentThread));
        assertThat(test.call(EventLoop::current)).isSameAs(test.loop());
        guest.close();
    }

    @Test
    void h3_aSoonerTimerFiresOnTheHostWhileALaterOneIsSet() throws Exception {
        EventLoop loop = loopOn(host);
        var fired = new CompletableFuture<Thread>();
        Handle later = on(loop, () -> loop.setTimeout(HOUR, () -> {}));
        Thread hostThread = on(host, Thread::currentThread);

        loop.setTimeout(Duration.ofMillis(20), () -> fired.complete(Thread.currentThread()));

        assertThat(fired.get(20, SECONDS)).isSameAs(hostThread);
        later.cancel();
    }

    @Test
    void h3_aLaterTimerFiresAfterASoonerOneWasCancelled() throws Exception {
        EventLoop loop = loopOn(host);
        var fired = new CompletableFuture<Void>();
        Handle sooner = on(loop, () -> loop.setTimeout(Duration.ofMillis(50), () -> {}));
        on(host, () -> null);

        loop.setTimeout(Duration.ofMillis(100), () -> fired.complete(null));
        sooner.cancel();

        assertThat(fired).succeedsWithin(20, SECONDS);
    }

    @Test
    void h3_aChannelWaitRunsOnTheHostWhenItsChannelIsReadyOrClosed() throws Exception {
        EventLoop loop = loopOn(host);
        Pipe pipe = Pipe.open();
        var ready = new CompletableFuture<Thread>();
        var closed = new CompletableFuture<Boolean>();
        try (var sink = pipe.sink();
                var source = pipe.source()) {
            source.configureBlocking(false);
            loop.whenReady(source, SelectionKey.OP_READ, () -> ready.complete(Thread.currentThread()));
            sink.write(ByteBuffer.allocate(1));
            assertThat(ready.get(20, SECONDS)).isSameAs(on(host, Thread::currentThread));

            source.read(ByteBuffer.allocate(1));
            on(loop, () -> loop.whenReady(source, SelectionKey.OP_READ, () -> closed.complete(loop.inLoop())));
            assertThat(loop.dump()).contains("channel wait to read");
            assertThat(closed).isNotDone();
            source.close();

            assertThat(closed.get(20, SECONDS)).isTrue();
        }
    }

    @Test
    void h3_closingOneLoopLeavesAnothersWaitOnTheSameChannel() throws Exception {
        EventLoop closing = loopOn(host);
        EventLoop staying = loopOn(host);
        Pipe pipe = Pipe.open();
        var ready = new CompletableFuture<Void>();
        try (var sink = pipe.sink();
                var source = pipe.source()) {
            source.configureBlocking(false);
            on(closing, () -> closing.whenReady(source, SelectionKey.OP_READ, () -> {}));
            on(staying, () -> staying.whenReady(source, SelectionKey.OP_READ, () -> ready.complete(null)));

            closing.close();
            assertThat(ready).isNotDone();
            sink.write(ByteBuffer.allocate(1));

            assertThat(ready).succeedsWithin(20, SECONDS);
        }
    }

    @Test
    void h3_aStallIsReportedWithItsStackAndTheLoopCanStillBeDumped() {
        var reported = new CompletableFuture<Throwable>();
        var releases = new ArrayList<CountDownLatch>();
        try (EventLoop loop = EventLoop.builder()
                .host(host)
                .stallThreshold(Duration.ofMillis(40))
                .build()) {
            loop.setTimeout(HOUR, () -> {});
            try {
                whileWatchdogIsHeld(loop, reported::complete, () -> releases.add(occupy(loop)));

                assertThat(reported).succeedsWithin(20, SECONDS);
                assertThat(reported.join())
                        .isInstanceOf(LoopStalledException.class)
                        .hasStackTraceContaining("occupy");
                assertThat(loop.dump()).contains("due in");
            } finally {
                releases.forEach(CountDownLatch::countDown);
            }
        }
    }

    @Test
    void h3_aHostedLoopCannotHaveVirtualTime() {
        assertThatThrownBy(EventLoop.builder().host(host).virtualTime()::build)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("virtual time");
    }

    @Test
    void h3_thousandsOfLoopsShareAFewDaemonThreadsAndEachIdleOneTakesUnder2Kb() throws Exception {
        ChildJvm.run(ManyLoops.class, List.of("-Xmx128m", "-XX:+UseSerialGC"), Duration.ofSeconds(50));
    }

    /** Exits only if the library's threads are daemons. */
    static final class ManyLoops {
        private static final int LOOPS = 2_000;

        public static void main(String[] args) throws Exception {
            ExecutorService pool = Executors.newSingleThreadExecutor();
            try {
                // What is loaded or made once, by the library or by the assertion, must not count.
                startAndUse(1, pool);
                eventually().untilAsserted(() -> assertThat(heapInUse()).isPositive());
                long before = heapInUse();
                List<EventLoop> loops = startAndUse(LOOPS, pool);
                // A loop is watched for a moment after its last turn.
                eventually()
                        .untilAsserted(() -> assertThat((heapInUse() - before) / LOOPS)
                                .as("bytes for an idle loop")
                                .isBetween(500L, 2_047L));

                Pipe pipe = Pipe.open();
                pipe.sink().configureBlocking(false);
                var ready = new CountDownLatch(LOOPS);
                loops.forEach(loop -> loop.whenReady(pipe.sink(), SelectionKey.OP_WRITE, ready::countDown));
                assertThat(ready.await(30, SECONDS)).isTrue();

                assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> thread.getName().startsWith("thenable"))
                        .hasSizeBetween(1, 5);
            } finally {
                pool.shutdown();
            }
        }

        private static List<EventLoop> startAndUse(int count, ExecutorService pool) throws Exception {
            var fired = new CountDownLatch(count);
            List<EventLoop> loops = Stream.generate(EventLoop.builder().host(pool)::build)
                    .limit(count)
                    .toList();
            loops.forEach(loop -> loop.execute(() -> loop.setTimeout(MOMENT, fired::countDown)));
            assertThat(fired.await(30, SECONDS)).isTrue();
            on(pool, () -> null);
            return loops;
        }

        private static long heapInUse() {
            // A full collection may leave some garbage in place, but not several in a row.
            return Stream.generate(() -> {
                        System.gc();
                        return ManagementFactory.getMemoryMXBean()
                                .getHeapMemoryUsage()
                                .getUsed();
                    })
                    .limit(5)
                    .min(Long::compare)
                    .orElseThrow();
        }
    }

    private static void keepBusy(EventLoop loop, AtomicBoolean busy) {
        if (busy.get()) {
            loop.execute(() -> keepBusy(loop, busy));
        }
    }

    @Test
    void h3_busyLoopsTakeTurnsOnTheStandIns() throws Exception {
        var busy = new AtomicBoolean(true);
        int moreThanStandIns = Runtime.getRuntime().availableProcessors() + 2;
        var fired = new CountDownLatch(moreThanStandIns);
        try {
            for (int i = 0; i < moreThanStandIns; i++) {
                EventLoop loop = loopOn(Runnable::run);
                loop.setTimeout(MOMENT, () -> {
                    fired.countDown();
                    if (Thread.currentThread().getName().contains("stand-in")) {
                        keepBusy(loop, busy);
                    }
                });
            }

            assertThat(fired.await(20, SECONDS)).isTrue();
        } finally {
            busy.set(false);
        }
    }

    @Test
    void h5_aHostThatHadNoRoomForOneTurnHasNotRefusedIt() throws Exception {
        var full = new AtomicBoolean(true);
        EventLoop loop = loopOn(turn -> {
            if (full.getAndSet(false)) {
                throw new OutOfMemoryError("Java heap space");
            }
            host.execute(turn);
        });

        assertThat(on(loop, Thread::currentThread)).isSameAs(on(host, Thread::currentThread));
    }

    @Tag("slow")
    @Test
    void e1_aLoopOutlivesAHeapThatIsFullAsItsTurnEnds() throws Exception {
        assertThat(ChildJvm.run(FullHeap.class, List.of("-Xmx16m", "-XX:+UseSerialGC"), Duration.ofSeconds(30)))
                .contains("its timer fired, and it closed");
    }

    static final class FullHeap {
        private record Link(Link next) {}

        private static volatile Link hoard;
        private static volatile boolean full;
        private static volatile boolean armed;

        public static void main(String[] args) throws Exception {
            EventLoop loop = EventLoop.builder()
                    .host(Executors.newSingleThreadExecutor())
                    .stallThreshold(Duration.ofHours(1))
                    .build();
            loop.setErrorHandler(error -> {});
            var fired = new CountDownLatch(1);
            loop.execute(() -> {
                loop.setTimeout(Duration.ofSeconds(1), fired::countDown);
                fillHeap();
            });
            spinFor(1); // links the calls, while there is room
            armed = true;
            while (!full) {
                Thread.onSpinWait();
            }
            spinFor(300_000_000); // the length of the shortage
            hoard = null;
            fired.await();
            loop.close();
            System.out.println("its timer fired, and it closed");
            Runtime.getRuntime().halt(0);
        }

        private static void spinFor(long nanos) {
            long start = System.nanoTime();
            do {
                Thread.onSpinWait();
            } while (System.nanoTime() - start < nanos);
        }

        private static void fillHeap() {
            while (!armed) {
                Thread.onSpinWait();
            }
            try {
                while (true) {
                    hoard = new Link(hoard);
                }
            } catch (OutOfMemoryError expected) {
                full = true;
            }
        }
    }
}
