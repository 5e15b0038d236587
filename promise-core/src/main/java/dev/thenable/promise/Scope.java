package dev.thenable.promise;

import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import io.vavr.CheckedFunction1;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The promise of a scope. It watches its body and children, and settles when the last of them has ended (A4). */
final class Scope<T extends @Nullable Object> extends Cell<T> {
    /** Guards the other fields, since any thread may fork. */
    private final Object lock = new Object();

    /** Children that have not ended, and the body. Empty once the scope has ended. */
    private Set<Member> members = new LinkedHashSet<>();

    /** One error often comes back several times: from a child, and from each body that awaited it. */
    private Set<Throwable> errorsSeen = Collections.newSetFromMap(new IdentityHashMap<>(2));

    /** The first failure, or else the body's value. */
    private Object result = Outcomes.NULL;

    private Scope(Loop loop) {
        super(loop);
    }

    static <T extends @Nullable Object> Promise<T> start(CheckedFunction1<TaskScope, ?> code) {
        Scope<T> scope = new Scope<>(Loop.current());
        Body<?> body = new Body<>(scope.loop(), () -> code.apply(new TaskScope(scope)), scope::reportOnce);
        Scope<T>.Member member = scope.new Member(body, true);
        scope.members.add(member);
        body.attach(member);
        body.launch();
        return scope;
    }

    <C extends @Nullable Object> Promise<C> fork(Work<? extends C> work) {
        Work<@Nullable Object> owningItsPromise = () -> {
            Object value = work.call();
            if (value instanceof Cell<?> promise) {
                own(promise); // A5
            }
            return value;
        };
        Body<C> child = new Body<>(loop(), owningItsPromise, this::reportOnce);
        own(child);
        return child.launch();
    }

    void own(Cell<?> child) {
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
            Cancellation.cancel(child, "Its scope had already failed or been cancelled");
        }
    }

    @Override
    boolean endsLater() {
        return true;
    }

    @Override
    void stop(Cancellation walk, Ending ending) {
        cancelMembers(walk, "Its scope was cancelled");
    }

    /** The body last, because cleanup runs innermost first (C4). */
    private void cancelMembers(Cancellation walk, String reason) {
        List<Member> live;
        synchronized (lock) {
            live = new ArrayList<>(members);
        }
        live.sort(Comparator.comparing(member -> member.isBody));
        live.forEach(member -> walk.stop(member.promise, reason));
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
            Cancellation.walk(walk -> cancelMembers(walk, "Another part of its scope failed"));
        } else {
            reportOnce(failure.error);
        }
    }

    private void reportOnce(Throwable error) {
        synchronized (lock) {
            if (error instanceof CancellationException || !errorsSeen.add(error)) {
                return;
            }
        }
        loop().report(error);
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
            errorsSeen = Set.of();
        }
        finish(outcome);
    }

    private final class Member extends Reaction {
        final Cell<?> promise;
        final boolean isBody;

        Member(Cell<?> promise, boolean isBody) {
            super(Scope.this.loop);
            this.promise = promise;
            this.isBody = isBody;
        }

        @Override
        Cell<?> serves() {
            return Scope.this;
        }

        @Override
        boolean wantsSource() {
            return false;
        }

        @Override
        public @Nullable Job run(Loop here) {
            Object outcome = promise.outcome();
            if (outcome instanceof Failure failure) {
                // A child that closing cut short counts, or the scope would claim that its work was done (L1).
                if (isBody
                        || failure.error instanceof LoopClosedException
                        || !(failure.error instanceof CancellationException)) {
                    fail(failure);
                } else if (loop().isCancellingWork()) {
                    // Not the child's own error: one from C2 would be reported, as if the scope had come late (E3).
                    fail(new Failure(new LoopClosedException(loop().name()), failure.ending, false));
                }
                if (failure.ending != null) {
                    failure.ending.whenEnded(() -> loop().schedule(Job.of(() -> leave(this))));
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
    }
}
