package dev.thenable.compiler.rewrite;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The world of one random program. It hands out promises, throws and cancels as its seed says, and logs it all. */
public final class Probe {
    private static final int BEATS = 6;

    private final List<String> log = new ArrayList<>();
    private final Random random;
    private final EventLoop loop;
    private Thread loopThread;
    private long startNanos;
    private Promise<?> program;
    private int beats;
    private int beatsLeft;
    private int stepsOnLoopThread;
    private int stepsElsewhere;

    private Probe(long seed, EventLoop loop) {
        this.random = new Random(seed);
        this.loop = loop;
    }

    /** What a program did, and on which threads its bodies did it. */
    record Run(List<String> log, int stepsOnLoopThread, int stepsElsewhere) {}

    static Run run(long seed, Function<Probe, Promise<?>> program) throws Exception {
        Probe probe;
        try (EventLoop loop = EventLoop.builder().virtualTime().build()) {
            probe = new Probe(seed, loop);
            CompletableFuture<Void> idle = new CompletableFuture<>();
            loop.setErrorHandler(error -> probe.note("reported " + describe(error)));
            loop.execute(() -> {
                loop.setTimeout(Duration.ofDays(1), () -> idle.complete(null));
                probe.start(program);
            });
            idle.get(30, TimeUnit.SECONDS);
        }
        return new Run(probe.log, probe.stepsOnLoopThread, probe.stepsElsewhere);
    }

    private void start(Function<Probe, Promise<?>> code) {
        loopThread = Thread.currentThread();
        startNanos = loop.nanoTime();
        program = code.apply(this);
        Promise<?> watched = program;
        switch (random.nextInt(6)) {
            case 0 -> loop.setTimeout(millis(8), () -> note("cancel " + program.cancel()));
            case 1 -> watched = program.timeout(millis(8));
            default -> {}
        }
        watched.settled().thenAccept(end -> note("end " + describe(end.isSuccess() ? end.get() : end.getCause())));
    }

    /** Called by bodies alone, as are the other public methods. */
    public void log(Object... values) {
        if (Thread.currentThread().equals(loopThread)) {
            stepsOnLoopThread++;
        } else {
            stepsElsewhere++;
        }
        note(describe(values));
    }

    /** A promise of the value, which is ready now, in some microtasks or after a timer, or now and then fails. */
    public <T> Promise<T> later(T value) {
        log("later", value);
        int choice = random.nextInt(60);
        return switch (choice) {
            case 0 -> Promise.reject(new Boom());
            case 1 -> Promise.sleep(millis(3)).then(unused -> Promise.<T>reject(new Exception()));
            case 2 -> Promise.sleep(millis(3)).map(unused -> value).timeout(millis(3));
            case 3 -> {
                loop.queueMicrotask(() -> note("cancel " + program.cancel()));
                yield Promise.resolve(value);
            }
            default ->
                switch (choice % 3) {
                    case 0 -> Promise.resolve(value);
                    case 1 -> Promise.resolve(value).map(same -> same).map(same -> same);
                    default -> Promise.sleep(millis(3)).map(unused -> value);
                };
        };
    }

    /** A side effect amid an expression, which now and then throws. */
    public int step() {
        log("step");
        if (random.nextInt(20) == 0) {
            throw new Boom();
        }
        return random.nextInt(5);
    }

    public boolean flip() {
        return random.nextBoolean();
    }

    public String mix(Object a, long b, float c, Object d, double e) {
        log("mix", a, b, c, d, e);
        return "m" + b;
    }

    public AutoCloseable open(Object name) {
        log("open", name);
        return () -> log("close", name, step());
    }

    /** Of a class that the program can't name. */
    public static Hidden hidden(int value) {
        return new Hidden(value);
    }

    /** Hides a condition from a pattern: javac 17 itself crashes on {@code ((Object) (a && b)) instanceof String s}. */
    public static Object same(Object value) {
        return value;
    }

    /** Stamps the entry with the time and the metronome's count, so that a microtask more or less shows. */
    private void note(String entry) {
        log.add((loop.nanoTime() - startNanos) / 1_000_000 + "ms/" + beats + " " + entry);
        if (beatsLeft == 0) {
            loop.queueMicrotask(this::beat);
        }
        beatsLeft = BEATS;
    }

    private void beat() {
        beats++;
        if (--beatsLeft > 0) {
            loop.queueMicrotask(this::beat);
        }
    }

    private Duration millis(int bound) {
        return Duration.ofMillis(1 + random.nextInt(bound));
    }

    private static String describe(Object value) {
        if (value instanceof Object[] values) {
            return Arrays.stream(values).map(Probe::describe).toList().toString();
        } else if (value instanceof int[] values) {
            return Arrays.toString(values);
        } else if (value instanceof Throwable error) {
            return error.getClass().getSimpleName()
                    + (error instanceof Boom ? " at " + lineOf(error) : "")
                    + describe(error.getSuppressed())
                    + (error.getCause() == null ? "" : " from " + describe(error.getCause()));
        }
        return String.valueOf(value);
    }

    private static int lineOf(Throwable error) {
        return Arrays.stream(error.getStackTrace())
                .filter(frame -> !frame.getClassName().startsWith("dev.thenable."))
                .findFirst()
                .orElseThrow()
                .getLineNumber();
    }

    public static final class Boom extends RuntimeException {}

    public record Pair(Object left, long right) {}

    record Hidden(int value) {}

    public static class Box {
        public long count;
        public String text;

        public Box(Probe probe, Object text, double count) {
            probe.log("box", text, count);
            this.text = describe(text);
            this.count = (long) count;
        }

        @Override
        public String toString() {
            return "Box(" + text + ", " + count + ")";
        }

        public final class Lid {
            public final long size;

            public Lid(int size) {
                this.size = count + size;
            }
        }
    }
}
