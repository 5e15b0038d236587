package dev.thenable.test;

import static dev.thenable.loop.internal.support.Fields.present;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.body.BodyThread;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.OnLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;

/** One method of a test, run as a body while JUnit's thread watches it for a hang (K2). */
final class TestBody<T> {
    /** Looks are counted in place of time, so that a pause of the whole JVM, as in a debugger, is no hang. */
    private static final int LOOKS = 20;

    private record Started(Thread thread, BodyThread body) {}

    private final EventLoop loop;
    private final Patience patience;
    private final CountDownLatch ended = new CountDownLatch(1);

    // The body writes these, and JUnit's thread reads them.
    private volatile @Nullable Started started;
    private volatile @Nullable T result;
    private volatile @Nullable Throwable error;

    TestBody(EventLoop loop, Patience patience) {
        this.loop = loop;
        this.patience = patience;
    }

    /** Null unless the caller is a body with a thread. */
    static @Nullable BodyThread currentThread() {
        return ThreadState.current() instanceof OnLoop state && state.body != null ? state.body.thread() : null;
    }

    /** Returns or throws what the method did. */
    @SuppressWarnings("NullAway") // the result is null only where T is Void
    T call(Invocation<T> method) throws Throwable {
        Promise<?> promise = Async.async(loop, () -> runAsBody(method));
        try {
            watch(promise);
        } catch (InterruptedException timeout) {
            timeout.initCause(whereItWaits("The test was interrupted here."));
            throw timeout;
        } finally {
            stop(promise);
        }
        Throwable thrown = error;
        if (thrown != null) {
            throw thrown;
        }
        return result;
    }

    /** Whether it is still alive, or has never had its turn, after {@link #call}. */
    boolean isStuck() {
        return ended.getCount() > 0;
    }

    private void runAsBody(Invocation<T> method) {
        try {
            started = new Started(Thread.currentThread(), present(currentThread()));
            result = method.proceed();
        } catch (Throwable thrown) {
            error = thrown;
        } finally {
            ended.countDown();
        }
    }

    private void watch(Promise<?> promise) throws InterruptedException {
        int lastWait = 0;
        int looksAtOneWait = 0;
        while (!patience.pause().endsWithin(ended, patience.limit().toNanos() / LOOKS)) {
            Started now = started;
            if (now == null && promise.state() != Promise.State.PENDING) {
                promise.join(); // throws why it could not start
            }
            int wait = now == null ? 0 : now.body().suspensions();
            looksAtOneWait = wait == lastWait && (now == null || isWaiting(now)) ? looksAtOneWait + 1 : 0;
            lastWait = wait;
            if (looksAtOneWait == LOOKS) {
                throw whereItWaits("The test has waited here for "
                        + patience.limit().toMillis() + " ms of real time. " + likelyCause());
            }
        }
    }

    /** Code that computes, or that blocks with a limit of its own, is left to {@code @Timeout}. */
    private static boolean isWaiting(Started test) {
        Thread.State state = test.thread().getState();
        return !test.body().isRunning() || state == Thread.State.WAITING || state == Thread.State.BLOCKED;
    }

    private String likelyCause() {
        Started now = started;
        if (now != null && now.body().isRunning()) {
            return "It blocks its loop, which runs nothing meanwhile: await a promise, or use Promise.blocking(...).";
        }
        return "If it waits for a timer, call TestLoop.advance(...) first.";
    }

    private AssertionError whereItWaits(String message) {
        var failure = new AssertionError(message + "\n" + loop.dump());
        Started now = started;
        if (now != null) {
            failure.setStackTrace(Arrays.stream(now.thread().getStackTrace())
                    .dropWhile(TestBody::isParking)
                    .toArray(StackTraceElement[]::new));
        }
        return failure;
    }

    private static boolean isParking(StackTraceElement frame) {
        String type = frame.getClassName();
        return "java.base".equals(frame.getModuleName())
                || type.startsWith("dev.thenable.loop.internal.")
                || type.startsWith("dev.thenable.promise.internal.");
    }

    /** Lets its {@code finally} blocks run before the {@code @AfterEach} methods do. */
    private void stop(Promise<?> promise) throws InterruptedException {
        if (ended.getCount() > 0) {
            promise.cancel();
            Started now = started;
            if (now != null && now.body().isRunning()) {
                now.thread().interrupt();
            }
            var unused = ended.await(patience.grace().toNanos(), NANOSECONDS);
        }
    }
}
