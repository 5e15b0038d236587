package dev.thenable.promise;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What became of a random program's promises, resources, items and errors. Any thread may write to it. */
final class Ledger {
    /** Anything with cleanup: a connection, a stream's source, a thread at work, or a body's {@code finally}. */
    final class Resource implements AutoCloseable {
        private final String kind;
        private final Resource around;
        private final AtomicInteger releasesBegun = new AtomicInteger();
        private volatile boolean released;

        private Resource(String kind, Resource around) {
            this.kind = kind;
            this.around = around;
        }

        void beginRelease() {
            releasesBegun.incrementAndGet();
        }

        void finishRelease() {
            released = true;
            for (Resource outer = around; outer != null; outer = outer.around) {
                if (outer.releasesBegun.get() > 0) {
                    fault(outer.kind + " was released before the " + kind + " inside it");
                }
            }
        }

        @Override
        public void close() {
            beginRelease();
            finishRelease();
        }
    }

    /** A value in transit, which must meet exactly one fate. */
    record Item(int number, List<String> fates) {
        void received() {
            fates.add("received");
        }

        void givenBack() {
            fates.add("given back");
        }
    }

    private final AtomicInteger numbers = new AtomicInteger();
    private final AtomicInteger handlersToRun = new AtomicInteger();
    private final List<Promise<?>> promises = new CopyOnWriteArrayList<>();
    private final List<Resource> resources = new CopyOnWriteArrayList<>();
    private final List<Item> items = new CopyOnWriteArrayList<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();
    private final List<Throwable> thrown = new CopyOnWriteArrayList<>();
    private final List<Throwable> excused = new CopyOnWriteArrayList<>();
    private final List<Throwable> received = new CopyOnWriteArrayList<>();
    private final List<Throwable> reports = new CopyOnWriteArrayList<>();

    void started(Promise<?> promise) {
        promises.add(promise);
    }

    /** {@code around} is the nearest resource that has to outlive this one, or null. */
    Resource open(String kind, Resource around) {
        var resource = new Resource(kind, around);
        resources.add(resource);
        return resource;
    }

    Item newItem() {
        var item = new Item(numbers.incrementAndGet(), new CopyOnWriteArrayList<>());
        items.add(item);
        return item;
    }

    IOException newError() {
        var error = new IOException("error " + numbers.incrementAndGet());
        thrown.add(error);
        return error;
    }

    /** Nobody need see this error: its resolver refused it, or an operator may count it as handled. */
    void excuse(Throwable error) {
        excused.add(error);
    }

    /** The program has handled the error, and does not throw it again. */
    void received(Throwable error) {
        received.add(error);
    }

    void reported(Throwable report) {
        reports.add(report);
    }

    void fault(String what) {
        faults.add(what);
    }

    /** Returns what a handler calls to show that it ran. */
    Runnable expectHandler() {
        handlersToRun.incrementAndGet();
        return handlersToRun::decrementAndGet;
    }

    void checkEveryHandlerRan() {
        assertThat(handlersToRun).as("handlers that did not run").hasValue(0);
    }

    void checkEveryUsingReleased() {
        assertThat(resources)
                .as("usings, as the close returns")
                .noneMatch(resource -> resource.kind.equals("using") && !resource.released);
    }

    /** Once the program has come to rest. */
    void check() {
        assertThat(faults).as("faults").isEmpty();
        assertThat(promises).as("promises").noneMatch(promise -> promise.state() == Promise.State.PENDING);
        for (Resource resource : resources) {
            assertThat(resource.releasesBegun)
                    .as("releases of a %s", resource.kind)
                    .hasValue(1);
            assertThat(resource.released).as("a %s is released", resource.kind).isTrue();
        }
        for (Item item : items) {
            assertThat(item.fates).as("fates of item %d", item.number).hasSize(1);
        }
        for (Throwable error : thrown) {
            long receipts = countHolding(received, error);
            assertThat(receipts + countHolding(reports, error))
                    .as("sightings of %s, received %d times, with reports %s", error, receipts, reports)
                    .isBetween(excused.contains(error) ? 0L : 1L, 1L);
        }
        for (Throwable report : reports) {
            assertThat(report instanceof UnhandledRejectionException ? report.getCause() : report)
                    .as("report")
                    .isInstanceOfAny(
                            IOException.class,
                            TimeoutException.class,
                            CancellationException.class,
                            AggregateException.class);
        }
    }

    private static long countHolding(List<Throwable> sightings, Throwable error) {
        return sightings.stream()
                .filter(seen -> withCausesAndSuppressed(seen).contains(error))
                .count();
    }

    private static Set<Throwable> withCausesAndSuppressed(Throwable first) {
        Set<Throwable> seen = new HashSet<>();
        Deque<Throwable> left = new ArrayDeque<>(List.of(first));
        for (Throwable error; (error = left.poll()) != null; ) {
            if (seen.add(error)) {
                left.addAll(List.of(error.getSuppressed()));
                Stream.ofNullable(error.getCause()).forEach(left::add);
            }
        }
        return seen;
    }
}
