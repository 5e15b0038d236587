package dev.thenable.races;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.support.Threads;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import kotlin.Unit;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.pastalab.fray.core.TestRunner;
import org.pastalab.fray.core.command.Configuration;
import org.pastalab.fray.core.command.ExecutionInfo;
import org.pastalab.fray.core.command.LambdaExecutor;
import org.pastalab.fray.core.command.NetworkDelegateType;
import org.pastalab.fray.core.command.SystemTimeDelegateType;
import org.pastalab.fray.core.observers.TimelineCoverageType;
import org.pastalab.fray.core.randomness.ControlledRandom;
import org.pastalab.fray.core.randomness.RandomnessProvider;
import org.pastalab.fray.core.scheduler.POSScheduler;

/**
 * Plays a scenario under many schedules. Fray runs one thread at a time, and may switch at any volatile access, lock
 * or park. So it finds faults of order, and lost wake-ups as deadlocks, but not those of a weak memory model.
 */
public final class Explorer implements BeforeEachCallback {
    private static final int SCHEDULES = Integer.getInteger("races.schedules", 200);

    private static final long SEED = Long.getLong("races.seed", 1);

    /** Time is simulated, so a slow machine changes nothing. This much passes at each step. */
    private static final long NANOS_PER_STEP = 10_000;

    /**
     * A thread that spins for ever is no deadlock to the tool, so a schedule this long is cut off, and fails. The tool is
     * unfair, and lets a sound spin run for 100,000 steps now and then.
     */
    private static final int MAX_STEPS = 10_000_000;

    static {
        givePlatformThreadsToBodies();
        PoolThreads.startOneForEachTask();
        // The loops' clock takes its origin now, before the simulated time that starts afresh in every schedule.
        EventLoop.create().close();
    }

    private String name = "";

    @Override
    public void beforeEach(ExtensionContext context) {
        name = context.getRequiredTestMethod().getName();
    }

    /** Fails at the first schedule that throws or deadlocks. Otherwise prints how often the race went each way. */
    public void explore(Scenario scenario) {
        Map<String, Integer> tally = new TreeMap<>();
        Path report = Path.of("target", "schedules", name).toAbsolutePath();
        Throwable failure = new TestRunner(configure(report, () -> tally.merge(play(scenario), 1, Integer::sum))).run();

        int passed = tally.values().stream().mapToInt(count -> count).sum();
        if (failure != null) {
            throw new AssertionError(
                    "Failed after " + passed + " good schedules. The stacks are in " + report, failure);
        }
        assertThat(passed).as("schedules played to their end").isEqualTo(SCHEDULES);
        System.out.println(name + ": " + passed + " schedules " + tally);
    }

    /** Fray can't schedule virtual threads, so the library is told that this is Java 17 while it picks their kind. */
    private static void givePlatformThreadsToBodies() {
        try {
            Field version = Runtime.class.getDeclaredField("version");
            version.setAccessible(true);
            version.set(null, Runtime.Version.parse("17"));
            Class.forName(Threads.class.getName());
            version.set(null, null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Runtime keeps its version elsewhere in this JDK", e);
        }
    }

    private static String play(Scenario scenario) {
        try {
            return Stage.play(scenario, org.pastalab.fray.runtime.Runtime::onReportError)
                    .toString();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private static Configuration configure(Path report, Runnable schedule) {
        var executor = new LambdaExecutor(() -> {
            schedule.run();
            return Unit.INSTANCE;
        });
        var seeds = new Random(SEED);
        RandomnessProvider choices =
                () -> new ControlledRandom(new ArrayList<>(), new ArrayList<>(), new Random(seeds.nextLong()));
        return new Configuration(
                new ExecutionInfo(executor, false, false, MAX_STEPS),
                report,
                SCHEDULES,
                /* timeout= */ Integer.MAX_VALUE,
                new POSScheduler(choices.getRandomness()),
                choices,
                /* fullSchedule= */ false,
                /* exploreMode= */ false,
                /* noExitWhenBugFound= */ true,
                /* isReplay= */ false,
                /* noFray= */ false,
                /* dummyRun= */ false,
                NetworkDelegateType.NONE,
                SystemTimeDelegateType.MOCK,
                NANOS_PER_STEP,
                /* ignoreTimedBlock= */ false,
                /* sleepAsYield= */ false,
                /* resetClassLoader= */ false,
                /* redirectStdout= */ false,
                /* abortThreadExecutionAfterMainExit= */ false,
                /* resolveRacingOperationStackTraceHash= */ false,
                TimelineCoverageType.NONE);
    }
}
