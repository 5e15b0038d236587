package dev.thenable.soak;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStats;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/**
 * The soak's program. Arguments: an empty directory, seconds, a seed.
 *
 * <p>It runs in rounds, and after each lets everything come to rest, since only then can a leak be told from work in
 * flight. The seed fixes which trials run and how they are disturbed, but not how the threads interleave.
 */
final class Soak {
    private static final int DRIVERS = 3;
    private static final int IN_FLIGHT_PER_DRIVER = 16;
    private static final int ROUNDS = 10;

    /** A count and not a time, so that on any machine every path has run before the first measurement. */
    private static final int WARM_UP_TRIALS_PER_DRIVER = 400;

    private final Ledger ledger = new Ledger();
    private final Loops loops = new Loops();
    private final Map<String, Scenario> scenarios = new TreeMap<>();
    private final SplittableRandom seeds;
    private final FileScenarios files;
    private final SocketScenarios sockets;
    private final RepetitionScenarios repetitions;

    private Soak(Path dir, long seed) throws IOException {
        seeds = new SplittableRandom(seed);
        loops.all.forEach(loop -> loop.setErrorHandler(ledger::reported));
        EventLoop.shared().setErrorHandler(ledger::reportedByTheSharedLoop);
        files = new FileScenarios(dir);
        sockets = new SocketScenarios(dir, loops, ledger);
        repetitions = new RepetitionScenarios(loops.onPool, ledger);
        scenarios.putAll(new CoreScenarios().all());
        scenarios.putAll(ThreadlessScenarios.all());
        scenarios.putAll(ConvertedScenarios.all());
        scenarios.putAll(StreamScenarios.all());
        scenarios.putAll(QueueScenarios.all());
        scenarios.putAll(OffloadScenarios.all());
        scenarios.putAll(repetitions.all());
        scenarios.putAll(ProcessScenarios.all());
        scenarios.putAll(files.all());
        scenarios.putAll(sockets.all());
    }

    public static void main(String[] args) {
        try {
            System.out.println("soak of " + args[1] + " s, seed " + args[2] + ", Java " + Runtime.version() + ", "
                    + Runtime.getRuntime().availableProcessors() + " cores");
            new Soak(Path.of(args[0]), Long.parseLong(args[2])).run(ofSeconds(Long.parseLong(args[1])));
        } catch (Throwable fault) {
            fault.printStackTrace();
            System.exit(1); // the loops would keep the JVM alive
        }
    }

    private void run(Duration length) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> ledger.fault(thread + " died", error));
        try {
            ThreadlessScenarios.assertRewritten(loops.own);
            round(started -> started < WARM_UP_TRIALS_PER_DRIVER);
            Footprint first = Footprint.baseline();
            System.out.println("start: " + ledger.trials() + " trials, " + first);
            long rounds = Math.max(1, Math.min(ROUNDS, length.toSeconds()));
            for (int i = 1; i <= rounds; i++) {
                long end = System.nanoTime() + length.toNanos() / rounds;
                round(started -> System.nanoTime() - end < 0);
                Footprint now = Footprint.awaitFlat(first);
                System.out.println("round " + i + ": " + ledger.trials() + " trials, " + now);
            }
        } catch (Throwable fault) {
            loops.all.forEach(loop -> System.out.println(loop.dump()));
            throw fault;
        }
        sockets.close();
        repetitions.close();
        loops.close();
        ledger.errors.awaitAllSeen();
        ledger.assertNoFault();
        ledger.assertCovered(scenarios.keySet());
        System.out.println(ledger + "\nsoak passed");
    }

    private void round(IntPredicate goOn) throws InterruptedException {
        List<Thread> drivers = new ArrayList<>();
        for (int i = 0; i < DRIVERS; i++) {
            SplittableRandom random = seeds.split();
            drivers.add(new Thread(() -> drive(random, goOn), "soak-driver-" + i));
        }
        drivers.forEach(Thread::start);
        for (Thread driver : drivers) {
            driver.join();
        }
        ledger.assertNoFault();
        Ledger.eventually(this::assertAtRest);
    }

    private void drive(SplittableRandom random, IntPredicate goOn) {
        List<String> names = List.copyOf(scenarios.keySet());
        Queue<Trial> inFlight = new ArrayDeque<>();
        for (int started = 0; goOn.test(started) && !ledger.hasFault(); started++) {
            if (inFlight.size() == IN_FLIGHT_PER_DRIVER) {
                inFlight.remove().awaitAndJudge();
            }
            String name = names.get(random.nextInt(names.size()));
            Trial trial = new Trial(name, random.nextLong(), loops, ledger);
            inFlight.add(trial);
            trial.start(scenarios.get(name));
        }
        inFlight.forEach(Trial::awaitAndJudge);
    }

    private void assertAtRest() throws IOException {
        assertThat(ledger.leases).as("resources not released").hasValue(0);
        assertThat(files.leftOver()).as("files left over").isEmpty();
        assertThat(ProcessHandle.current().children()).as("processes left over").isEmpty();
        for (EventLoop loop : loops.all) {
            LoopStats stats = loop.stats();
            assertThat(stats.queuedTasks() + stats.timers() + stats.suspendedBodies())
                    .as("%s", stats)
                    .isZero();
            assertThat(stats.channelWaits()).as("%s", stats).isEqualTo(sockets.acceptsPendingOn(loop));
        }
    }
}
