package dev.thenable.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The loops that last the whole soak: the shared one, two with threads, and three on hosts of different kinds. */
final class Loops {
    final EventLoop own = named("soak-own").build();
    final ExecutorService pool = started("soak-pool", 2);
    final EventLoop onPool = hosted("soak-on-pool", pool);

    /** Threads that may wait for a loop to close. */
    final ExecutorService closers = started("soak-closer", 2);

    private final ExecutorService thread = started("soak-host", 1);

    final List<EventLoop> hosted =
            List.of(onPool, hosted("soak-on-thread", thread), hosted("soak-on-caller", Runnable::run));

    final List<EventLoop> all = Stream.concat(
                    Stream.of(EventLoop.shared(), own, named("soak-other").build()), hosted.stream())
            .toList();

    static EventLoop.Builder named(String name) {
        return EventLoop.builder().name(name).stallThreshold(Ledger.STALL);
    }

    private static EventLoop hosted(String name, Executor host) {
        return named(name).host(host).build();
    }

    /** Its threads start now, so that they are in the first count. */
    private static ExecutorService started(String name, int threads) {
        var executor = new ThreadPoolExecutor(
                threads, threads, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> new Thread(task, name));
        executor.prestartAllCoreThreads();
        return executor;
    }

    /** Closing reports the rejections that are still unhandled (E3). */
    void close() {
        for (EventLoop loop : all) {
            String waits = loop.dump();
            assertThat(loop.closeGracefully(Ledger.PATIENCE))
                    .as("nothing is left waiting on %s", waits)
                    .isTrue();
        }
        List.of(pool, closers, thread).forEach(ExecutorService::shutdown);
    }
}
