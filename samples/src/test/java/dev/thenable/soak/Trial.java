package dev.thenable.soak;

import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** One run of a scenario: disturbs it at random, and judges how it ended. Any thread may use it. */
final class Trial {
    /** Marks the timeouts of trials that may be gone by the time they are told of them. */
    static final String TIMEOUT_UNHEARD = "a wait that its trial may leave";

    /** From 1 to 20. */
    final int size;

    private final String name;
    private final long seed;
    private final Random random;
    private final List<EventLoop> loops;
    private final List<EventLoop> hosted;
    private final Executor pool;
    private final EventLoop loop;

    /** Null if the trial runs on a loop that lasts. */
    private final DoomedLoop doomed;

    private final Ledger ledger;
    private final boolean cancels;
    private final boolean timesOut;
    private final boolean fails;

    private final Queue<Promise<?>> watched = new ConcurrentLinkedQueue<>();
    private final AtomicInteger leases = new AtomicInteger();
    private final CompletableFuture<Object> outcome = new CompletableFuture<>();
    private final CompletableFuture<Long> settledAt = outcome.thenApply(ended -> System.nanoTime());
    private volatile boolean failed;
    private volatile boolean cancelWon;
    private volatile boolean cancelsItsParts;
    private volatile boolean repeats;
    private volatile boolean closedGracefully;
    private volatile boolean mayDropFailures;

    Trial(String name, long seed, Loops loops, Ledger ledger) {
        this.name = name;
        this.seed = seed;
        this.random = new Random(seed);
        this.loops = loops.all;
        this.hosted = loops.hosted;
        this.pool = loops.pool;
        this.ledger = ledger;
        DoomedLoop.Fate[] fates = DoomedLoop.Fate.values();
        this.doomed = oneIn(8) ? new DoomedLoop(fates[random.nextInt(fates.length)], loops, ledger) : null;
        this.loop = doomed != null ? doomed.loop : anyLoop();
        this.size = 1 + random.nextInt(20);
        this.cancels = oneIn(4);
        this.timesOut = oneIn(4);
        this.fails = oneIn(4);
    }

    // For the driver

    /** The shared loop's trials start on the caller's thread, so that they race with their own handlers (T3). */
    void start(Scenario scenario) {
        if (startsOffLoop()) {
            run(scenario);
        } else {
            loop.execute(() -> run(scenario));
        }
    }

    private boolean startsOffLoop() {
        return loop.equals(EventLoop.shared());
    }

    private void run(Scenario scenario) {
        try {
            Promise<Integer> work = watch(scenario.start(this));
            Promise<Integer> result = timesOut ? work.timeout(moment()) : work;
            Runnable cancelDone = lease();
            Runnable fateMet = doomed != null ? lease() : null;
            result.onSettled((value, error) -> check(outcome.complete(error != null ? error : value), "settled twice"));
            if (cancels) {
                soon(() -> {
                    cancelWon = result.cancel();
                    check(result.state() != Promise.State.PENDING, "is pending after cancel() (C1)");
                    cancelDone.run();
                });
            } else {
                cancelDone.run();
            }
            if (doomed != null) {
                soon(() -> doomed.meetFate(moment(), nothingCutShort -> {
                    check(!nothingCutShort || repeats || outcome.isDone(), "had a handler left after a graceful close");
                    closedGracefully = nothingCutShort && !repeats;
                    fateMet.run();
                }));
            }
        } catch (Exception error) {
            outcome.complete(error);
        }
    }

    /** Now, as a task or from a timer. */
    private void soon(Runnable action) {
        switch (random.nextInt(4)) {
            case 0 -> action.run();
            case 1 -> anyLoop().execute(action);
            default -> anyLoop().setTimeout(moment(), action);
        }
    }

    void awaitAndJudge() {
        Object ended;
        try {
            ended = outcome.get(Ledger.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException error) {
            throw new AssertionError(this + " never settled: " + watched, error);
        }
        if (!isAtRest()) {
            Ledger.eventually(() -> assertThat(isAtRest())
                    .as("%s ended with %s, but has %s unreleased, and %s", this, ended, leases, watched)
                    .isTrue());
        }
        if (doomed != null) {
            doomed.dispose();
        }
        if (ended instanceof Throwable error) {
            ledger.errors.seen(error, "delivered");
        }
        if (isAllowed(ended)) {
            ledger.count(name, label(ended));
            if (doomed != null) {
                ledger.countFate(doomed.fate, label(ended));
            }
        } else {
            ledger.fault(this + " ended with " + ended, ended instanceof Throwable error ? error : null);
        }
    }

    private String label(Object ended) {
        if (ended instanceof CancellationException) {
            return cancelWon ? "cancelled" : "closed";
        }
        if (ended instanceof TimeoutException) {
            return "timed out";
        }
        return ended instanceof Injected ? "failed" : "fulfilled";
    }

    private boolean isAtRest() {
        return leases.get() == 0 && watched.stream().allMatch(each -> each.state() != Promise.State.PENDING);
    }

    private boolean isAllowed(Object ended) {
        if (cancelWon || ended instanceof CancellationException) {
            return ended instanceof CancellationException && (cancelWon || (doomed != null && !closedGracefully));
        }
        if (ended instanceof Injected injected) {
            return failed && injected.trial == this;
        }
        return ended instanceof TimeoutException ? timesOut : !failed && ended.equals(size);
    }

    long settledAtOrNow() {
        return settledAt.getNow(System.nanoTime());
    }

    /** Whether a failure can find its consumer gone, and so be reported. */
    boolean mayStrandAFailure() {
        return cancels || timesOut || cancelsItsParts || doomed != null;
    }

    // For scenarios

    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    /** Up to 16 ms, and mostly far less. */
    Duration moment() {
        return ofNanos(random.nextInt(16_000_000) >> random.nextInt(10));
    }

    EventLoop anyLoop() {
        return loops.get(random.nextInt(loops.size()));
    }

    /** A loop for the scenario to close: with a thread, or on a pool. */
    EventLoop newLoop() {
        EventLoop.Builder builder = Loops.named("soak-service");
        EventLoop made = (oneIn(2) ? builder : builder.host(pool)).build();
        made.setErrorHandler(ledger::reported);
        return made;
    }

    /** Gives the promise so little time that it often runs out. */
    <T> Promise<T> impatiently(Promise<T> promise) {
        return (mayStrandAFailure() ? promise.named(TIMEOUT_UNHEARD) : promise).timeout(moment().dividedBy(8));
    }

    /** A graceful close does not wait for the next run of a repetition. */
    void repeats() {
        repeats = true;
    }

    boolean isDisturbed() {
        return cancels || timesOut;
    }

    void cancelsItsParts() {
        cancelsItsParts = true;
    }

    /** Says that a rule lets this trial's failures go unseen. Call it before any is thrown. */
    void mayDropFailures() {
        mayDropFailures = true;
    }

    boolean isDoomed() {
        return doomed != null;
    }

    /** Returns the value, or throws a failure that the scenario must end with. */
    <T> T orFail(T value) throws Injected {
        if (fails && oneIn(3)) {
            failed = true;
            var failure = new Injected(this);
            if (!mayDropFailures) {
                ledger.errors.expect(failure);
            }
            throw failure;
        }
        return value;
    }

    /** A failure that the scenario recovers from. */
    Injected setback() {
        return new Injected(this);
    }

    /** The promise must settle. This adds no consumer, which would keep it from being cancelled (C2). */
    <T> Promise<T> watch(Promise<T> promise) {
        watched.add(promise);
        return promise;
    }

    /** Takes a resource, and returns its release, which must run exactly once. */
    Runnable lease() {
        leases.incrementAndGet();
        ledger.leases.incrementAndGet(); // judged too, as a cancelled body may get here after its trial was
        AtomicBoolean released = new AtomicBoolean();
        return () -> {
            check(!released.getAndSet(true), "released a resource twice (C4)");
            leases.decrementAndGet();
            ledger.leases.decrementAndGet();
        };
    }

    /** The value, by a route chosen at random: at once, a timer, another loop, or another thread. */
    <T> Promise<T> later(T value) {
        return watch(
                switch (random.nextInt(8)) {
                    case 0 -> Promise.sleep(moment().dividedBy(8)).map(slept -> value);
                    case 1 -> Promise.startOn(anyLoop(), () -> Promise.resolve(value));
                    case 2 -> Promise.from(CompletableFuture.supplyAsync(() -> value, anyLoop()));
                    case 3 -> Promise.<T>compute(() -> value);
                    case 4 -> Promise.<T>create(resolver -> anyLoop().execute(() -> resolver.resolve(value)));
                    default -> Promise.resolve(value);
                });
    }

    void checkOnOwnLoop() {
        // What is chained off any loop to a hosted loop's promise stays there.
        check(loop.inLoop() || (startsOffLoop() && hosted.contains(EventLoop.current())), "ran off its loop (T2)");
    }

    /** Doesn't throw, since a cancelled promise might swallow that. */
    void check(boolean holds, String otherwise) {
        if (!holds) {
            ledger.fault(this + " " + otherwise, null);
        }
    }

    @Override
    public String toString() {
        return name + "[seed=" + seed + ", cancels=" + cancels + ", timesOut=" + timesOut + ", fails=" + fails
                + ", loop=" + (doomed != null ? doomed.fate : loop) + "]";
    }
}
