package dev.thenable.test;

import static dev.thenable.loop.internal.support.Fields.present;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.body.BodyThread;
import dev.thenable.loop.internal.body.GuestThread;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.OnLoop;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Threads;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;

/** One method of a test, run as a body on JUnit's thread, while another thread watches it for a hang (K2). */
final class TestBody {
    /** Looks are counted in place of time, so that a pause of the whole JVM, as in a debugger, is no hang. */
    private static final int LOOKS = 20;

    private final EventLoop loop;
    private final Patience patience;
    private final CountDownLatch ended = new CountDownLatch(1);
    private final Thread junitThread = Thread.currentThread();
    private final Thread watcher = new Thread(this::startAndWatch, "thenable-test-watcher");

    /** An interrupt of a waiting test is how {@code @Timeout} stops it. */
    private final GuestThread guest = new GuestThread(watcher::interrupt);

    /** Null until the loop has given the test its turn. */
    private volatile @Nullable BodyThread body;

    /** Why the watcher has stopped the test. */
    private volatile @Nullable Throwable verdict;

    /** On JUnit's thread. */
    TestBody(EventLoop loop, Patience patience) {
        this.loop = loop;
        this.patience = patience;
    }

    /** Null unless the caller is a body with a thread. */
    static @Nullable BodyThread currentThread() {
        return ThreadState.current() instanceof OnLoop state && state.body != null ? state.body.thread() : null;
    }

    /** Returns or throws what the method did, unless it had to be stopped. */
    <T> T call(Invocation<T> method) throws Throwable {
        watcher.setDaemon(true);
        watcher.start();
        T result;
        try {
            result = runAsBody(method);
        } catch (Throwable thrown) {
            throw Objects.requireNonNullElse(verdict, thrown);
        }
        Throwable stopped = verdict;
        if (stopped != null) {
            throw stopped;
        }
        return result;
    }

    /** Whether the loop failed to give it a turn in which to end. */
    boolean isStuck() {
        return guest.isDismissed();
    }

    private <T> T runAsBody(Invocation<T> method) throws Throwable {
        try {
            guest.enter();
            return method.proceed();
        } finally {
            ended.countDown();
            Threads.join(watcher);
            guest.leave();
            Thread.interrupted(); // an interrupt that was meant for this method must not strike the next
        }
    }

    private void startAndWatch() {
        Promise<?> promise = Async.async(loop, () -> {
            BodyThread host = present(currentThread());
            body = host;
            guest.beHostedBy(host);
        });
        try {
            watch(promise);
        } catch (InterruptedException timeout) {
            timeout.initCause(whereItWaits("The test was interrupted here."));
            stop(promise, timeout);
        } catch (Throwable failure) {
            stop(promise, failure);
        }
    }

    private void watch(Promise<?> promise) throws InterruptedException {
        int lastWait = 0;
        int looksAtOneWait = 0;
        while (!patience.pause().endsWithin(ended, patience.limit().toNanos() / LOOKS)) {
            BodyThread now = body;
            if (now == null && promise.state() != Promise.State.PENDING) {
                promise.join(); // throws why it could not start
            }
            int wait = now == null ? 0 : now.suspensions();
            looksAtOneWait = wait == lastWait && (now == null || isWaiting(now)) ? looksAtOneWait + 1 : 0;
            lastWait = wait;
            if (looksAtOneWait == LOOKS) {
                throw whereItWaits("The test has waited here for "
                        + patience.limit().toMillis() + " ms of real time. " + likelyCause());
            }
        }
    }

    /** Code that computes, or that blocks with a limit of its own, is left to {@code @Timeout}. */
    private boolean isWaiting(BodyThread test) {
        Thread.State state = junitThread.getState();
        return !test.isRunning() || state == Thread.State.WAITING || state == Thread.State.BLOCKED;
    }

    private String likelyCause() {
        BodyThread now = body;
        if (now != null && now.isRunning()) {
            return "It blocks its loop, which runs nothing meanwhile: await a promise, or use Promise.blocking(...).";
        }
        return "If it waits for a timer, call TestLoop.advance(...) first. If the timer is set only after real I/O, as"
                + " with a socket and a backoff, begin the test with TestLoop.followRealTime().";
    }

    private AssertionError whereItWaits(String message) {
        var failure = new AssertionError(message + "\n" + loop.dump());
        failure.setStackTrace(Arrays.stream(junitThread.getStackTrace())
                .dropWhile(TestBody::isParking)
                .toArray(StackTraceElement[]::new));
        return failure;
    }

    private static boolean isParking(StackTraceElement frame) {
        String type = frame.getClassName();
        return "java.base".equals(frame.getModuleName())
                || type.startsWith("dev.thenable.loop.internal.")
                || type.startsWith("dev.thenable.promise.internal.");
    }

    /** Lets its {@code finally} blocks run on the loop if they can, and else without it. */
    private void stop(Promise<?> promise, Throwable reason) {
        verdict = reason;
        promise.cancel();
        if (body == null) {
            guest.dismiss();
        }
        guest.interrupt();
        for (int round = 0; !endsWithinGrace(); round++) {
            guest.dismiss();
            guest.interrupt();
            if (round == 1) {
                System.getLogger("dev.thenable")
                        .log(Level.ERROR, "A test has failed, but ignores interrupts, so JUnit can't go on.", reason);
            }
        }
    }

    private boolean endsWithinGrace() {
        long deadline = Clock.REAL.after(patience.grace().toNanos());
        while (true) {
            try {
                return ended.await(Clock.REAL.until(deadline), NANOSECONDS);
            } catch (InterruptedException again) {
                // The test is being stopped already.
            }
        }
    }
}
