package dev.thenable.promise.internal.operator;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.jfr.Events;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.timer.Timer;
import dev.thenable.loop.internal.wait.Wait;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.AwaitTrail;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Follower;
import dev.thenable.promise.internal.kernel.Named;
import dev.thenable.promise.internal.kernel.Names;
import dev.thenable.promise.internal.kernel.Slot;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Follows its source, or gives up on it at a deadline (C6). */
public final class Timeout<T extends @Nullable Object> extends Follower<T> {
    /** Null once it has no more use. Any thread may clear it. */
    private @Nullable Timer timer;

    /** Where later steps run. The timer itself does not move to a host, which its caller may be keeping busy. */
    private final Loop home;

    private Timeout(Loop loop, Loop home) {
        super(loop);
        this.home = home;
    }

    @Override
    protected Loop home() {
        return home;
    }

    public static <T extends @Nullable Object> Promise<T> on(Cell<T> source, long limitNanos) {
        ThreadState caller = ThreadState.current();
        Timeout<T> timeout = new Timeout<>(Loop.currentIn(caller), source.loopForSteps(caller));
        if (!source.isPending()) {
            source.attach(timeout);
            return timeout;
        }
        Timer deadline = timeout.new Deadline(limitNanos);
        timeout.timer = deadline;
        source.attach(timeout);
        deadline.start(limitNanos);
        if (!timeout.isPending()) {
            deadline.cancel(); // the loop was done before this thread had started the timer
        }
        return timeout;
    }

    @Override
    protected @Nullable Job react(Cell<?> settled, Loop here) {
        Job next = passOn(settled, here);
        cancelTimer();
        return next;
    }

    @Override
    protected void passTo(Owner cleanup) {
        Timer running = timer;
        if (running != null) {
            running.passTo(cleanup);
        }
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        cancelTimer();
        walk.withdraw(this, stopped);
    }

    @Override
    protected boolean passesValueOn() {
        return true;
    }

    /** Whether the wait only limits other work, and starts none. */
    public static boolean isDeadline(Wait wait) {
        return wait instanceof Timeout<?>.Deadline;
    }

    private void cancelTimer() {
        Timer running = timer;
        timer = null;
        if (running != null) {
            running.cancel();
        }
    }

    private final class Deadline extends Timer {
        private final long limitNanos;
        private final @Nullable Context context = Context.capture();

        Deadline(long limitNanos) {
            super(loop().timers(), 0);
            this.limitNanos = limitNanos;
        }

        /** A busy loop fires timers between microtasks (O3), and one of those may be bringing the result. */
        @Override
        protected void fire() {
            timer = null;
            if (loop().hasNoMicrotasks()) {
                expire();
            } else {
                loop().scheduleAfterMicrotasks(Job.of(this::expire));
            }
        }

        /** A source that has settled can't be withdrawn from, and wins. */
        private void expire() {
            String name = Named.nearest(Timeout.this);
            List<List<StackTraceElement>> places = AwaitTrail.placesBehind(Timeout.this);
            Slot.stopWithin(context, (walk, stopped) -> {
                if (walk.tryWithdraw(Timeout.this, stopped)) {
                    var error = new TimeoutException("No result within " + Duration.ofNanos(limitNanos)
                            + (name == null ? "" : " for " + Names.quoted(name)));
                    places.forEach(place -> AwaitTrail.add(error, place));
                    Events.timeout(loop().name(), limitNanos, error);
                    // So that cleanup which waits for nothing has run before this promise's handlers do.
                    loop().scheduleAfterMicrotasks(Job.of(() -> settle(new Failure(error).orIn(context))));
                }
            });
        }

        @Override
        protected String purpose() {
            return "timeout of " + Duration.ofNanos(limitNanos);
        }

        @Override
        protected void dropped() {
            Cancellation.cancelForClosedLoop(Timeout.this);
        }
    }
}
