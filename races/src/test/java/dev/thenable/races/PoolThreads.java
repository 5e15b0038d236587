package dev.thenable.races;

import dev.thenable.io.internal.WaitingThreads;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.concurrent.ThreadPoolExecutor;

/** The library's pools outlive a schedule, and their threads must not. */
final class PoolThreads {
    private static final String ONE_TASK = "pool-task";

    /** These idle out, which takes only simulated time. */
    private static final String COMPLETERS = "thenable-future-";

    private PoolThreads() {}

    /** The workers of a {@link ThreadPoolExecutor} do not idle out in simulated time, so those pools get none. */
    static void startOneForEachTask() {
        try {
            Field standIns = Class.forName("dev.thenable.loop.internal.core.HostServices")
                    .getDeclaredField("STAND_INS");
            standIns.setAccessible(true);
            divert((ThreadPoolExecutor) standIns.get(null));
            divert((ThreadPoolExecutor) WaitingThreads.POOL);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Hosted loops keep their stand-ins elsewhere", e);
        }
    }

    private static void divert(ThreadPoolExecutor pool) {
        pool.setRejectedExecutionHandler((task, refuser) -> new Thread(task, ONE_TASK).start());
        var unused = pool.getQueue().offer(() -> {}); // or it would terminate, and look like a lost host
        pool.shutdown();
    }

    static void joinAll() throws InterruptedException {
        for (Thread thread; (thread = anyAlive()) != null; ) {
            thread.join();
        }
    }

    private static Thread anyAlive() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] alive = new Thread[2 * root.activeCount()];
        int count = root.enumerate(alive);
        return Arrays.stream(alive, 0, count)
                .filter(thread ->
                        thread.getName().equals(ONE_TASK) || thread.getName().startsWith(COMPLETERS))
                .findAny()
                .orElse(null);
    }
}
