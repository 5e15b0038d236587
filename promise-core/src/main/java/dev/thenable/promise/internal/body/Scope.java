package dev.thenable.promise.internal.body;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.LoopClosedException;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Reaction;
import dev.thenable.promise.internal.kernel.SeenErrors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The promise of a scope. It watches its body and children, and settles when the last of them has ended (A4). */
public final class Scope<T extends @Nullable Object> extends Cell<T> {
    /** Whose work the scope is. On the loop only. */
    private Owner owner = Context.owner();

    /** Has ended when every member has. */
    private final Owner ofMembers = Owner.ofGroup(owner);

    /** Guards the fields below, since any thread may fork. */
    private final Object lock = new Object();

    /** Children that have not ended, and the body. Empty once the scope has ended. */
    private Set<Member> members = new LinkedHashSet<>();

    /** One error often comes back several times: from a child, and from each body that awaited it. */
    private final SeenErrors errorsSeen = new SeenErrors();

    /** The first failure, or else the body's value. */
    private Object result = Outcomes.NULL;

    private Scope(Loop loop) {
        super(loop);
    }

    public static <T extends @Nullable Object> Promise<T> start(Function<Scope<?>, Work<?>> code) {
        Scope<T> scope = new Scope<>(Loop.current());
        Body<?> body = BodyCode.bodyFor(scope.loop(), code.apply(scope));
        Scope<T>.Member member = scope.new Member(body, true);
        scope.members.add(member);
        body.attach(member);
        body.launch(scope::reportOnce);
        return scope;
    }

    public <C extends @Nullable Object> Promise<C> fork(Work<?> work) {
        Body<C> child = BodyCode.bodyFor(loop(), BodyCode.passingOnPromise(work, this::own));
        own(child);
        child.launch(this::reportOnce);
        return child;
    }

    public void own(Cell<?> child) {
        StackRoom.require();
        Member member = new Member(child, false);
        boolean stopping;
        synchronized (lock) {
            if (members.isEmpty()) {
                throw new IllegalStateException("This scope has ended, so it takes no more children."
                        + " Fork from its body or from a child that is still running, or open a new scope.");
            }
            members.add(member);
            stopping = result instanceof Failure || !isPending();
        }
        child.attach(member);
        if (stopping) {
            Cancellation.walk(walk -> member.cancel(walk, "Its scope had already failed or been cancelled", null));
        }
    }

    @Override
    protected Owner newOwner() {
        return ofMembers.hold() ? ofMembers : super.newOwner();
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        cancelMembers(walk, "Its scope was cancelled", null);
    }

    @Override
    protected void passTo(Owner cleanup) {
        owner = cleanup;
    }

    @Override
    protected void forEachSource(int limit, Consumer<Cell<?>> action) {
        liveMembers(limit).forEach(member -> action.accept(member.promise));
    }

    private List<Member> liveMembers(int limit) {
        synchronized (lock) {
            return members.size() <= limit
                    ? new ArrayList<>(members)
                    : members.stream().limit(limit).toList();
        }
    }

    /** The body last, because cleanup runs innermost first (C4). */
    private void cancelMembers(Cancellation walk, String reason, @Nullable Throwable cause) {
        List<Member> live = liveMembers(Integer.MAX_VALUE);
        live.sort(Comparator.comparing(member -> member.isBody));
        live.forEach(member -> member.cancel(walk, reason, cause));
    }

    private void fail(Failure failure) {
        boolean first;
        synchronized (lock) {
            first = !(result instanceof Failure) && isPending();
            if (first) {
                result = failure.passedOn();
                errorsSeen.add(failure.error);
            }
        }
        if (first) {
            Cancellation.walk(walk -> cancelMembers(walk, "Another part of its scope failed", failure.error));
        } else {
            reportOnce(failure.passedOn());
        }
    }

    private void reportOnce(Failure failure) {
        if (!(failure.error instanceof CancellationException) && errorsSeen.add(failure.error)) {
            failure.reportLate(loop());
        } else {
            failure.discard();
        }
    }

    private void leave(Member member) {
        Object outcome;
        synchronized (lock) {
            members.remove(member);
            if (!members.isEmpty()) {
                return;
            }
            outcome = result;
            result = Outcomes.NULL;
            members = Set.of();
        }
        if (!settle(outcome) && outcome instanceof Failure failure) {
            failedTooLate(failure);
        }
        ofMembers.release();
    }

    private final class Member extends Reaction {
        final Cell<?> promise;
        final boolean isBody;

        private final AtomicBoolean watchesEnd = new AtomicBoolean();

        /** One that has stopped work leaves when it is judged and that work has ended, in either order. On the loop only. */
        private boolean halfDone;

        Member(Cell<?> promise, boolean isBody) {
            super(Scope.this.loop);
            this.promise = promise;
            this.isBody = isBody;
        }

        @Override
        protected boolean wantsSource() {
            return false;
        }

        @Override
        public @Nullable Job run(Loop here) {
            Object outcome = promise.outcome();
            if (outcome instanceof Failure failure) {
                judge(failure);
                if (failure.owner != null) {
                    watchEnd();
                    leaveSecondTime();
                    return null;
                }
            } else if (isBody) {
                synchronized (lock) {
                    result = result instanceof Failure ? result : outcome;
                }
            }
            leave(this);
            return null;
        }

        /** Any failure fails the scope, unless somebody cancelled that very child. Closing does not count as that. */
        private void judge(Failure failure) {
            if (isBody || !failure.isOwnCancellation || failure.error instanceof LoopClosedException) {
                fail(failure);
            } else if (loop().hasCancelledWork() && !owner.isCleanup()) {
                // A new error, since the child's may say that nobody wanted it, and passing that on is reported.
                fail(new Failure(new LoopClosedException(loop().name())));
            }
        }

        void cancel(Cancellation walk, String reason, @Nullable Throwable cause) {
            if (promise.isPending()) {
                var error = new CancellationException(reason);
                error.initCause(cause);
                walk.stop(promise, error);
            }
            watchEnd(); // now: if the member goes on to wait for the scope, that is the wait which must give way
        }

        private void watchEnd() {
            Owner stoppedWork = promise.stoppedWork();
            if (stoppedWork != null && !watchesEnd.getAndSet(true)) {
                // That work may be another loop's, and a graceful close of this one must still wait for the scope.
                Registry waits = loop().waits();
                waits.count(Registry.Outside.LOOP, 1);
                ofMembers.after(stoppedWork, () -> {
                    loop().schedule(Job.of(this::leaveSecondTime));
                    waits.count(Registry.Outside.LOOP, -1);
                });
            }
        }

        private void leaveSecondTime() {
            if (halfDone) {
                leave(this);
            }
            halfDone = true;
        }
    }
}
