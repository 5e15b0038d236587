package dev.thenable.promise.internal.body;

import static dev.thenable.loop.internal.support.Arguments.required;
import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.body.Bodies;
import dev.thenable.loop.internal.body.LiveBody;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.core.OnLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.runtime.Frame;
import dev.thenable.promise.runtime.Machine;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** A body whose code is a state machine, and so needs no thread of its own (W1). It is its machine's frame. */
final class ThreadlessBody<T extends @Nullable Object> extends Body<T> implements Frame {
    /** What a machine returns in place of a value. */
    static final Object SUSPENDED = new Object();

    // Both are null once it has ended.
    private @Nullable Machine machine;
    private @Nullable Context context = Context.capture();

    private int position;

    /** Where it last suspended. A dump reads this and the next from any thread. */
    private @Nullable String place;

    private boolean suspended;
    private boolean callerWaits;

    /** On its way from a wait to the code, or from the code to {@link #end}. */
    private @Nullable Object inHand;

    // The machine's variables. Most bodies need no arrays.
    private @Nullable Object reference0;
    private @Nullable Object reference1;
    private @Nullable Object reference2;
    private long bits0;
    private @Nullable Object @Nullable [] moreReferences;
    private long @Nullable [] moreBits;

    ThreadlessBody(Loop loop, Machine machine) {
        super(loop);
        this.machine = machine;
    }

    // Running

    @Override
    boolean mayStartInCaller() {
        return mayRunInCaller();
    }

    @Override
    void startCode() {
        runInCaller();
    }

    @Override
    void resumeCodeInCaller() {
        loop().bodies().countSuspended(-1);
        runInCaller();
    }

    /**
     * On the caller's thread, so that it can enter the monitors that the caller holds, but without the caller's context.
     * A host's objects may be confined to the host's thread, so on a hosted loop it is always that one (H2).
     */
    private void runInCaller() {
        Bodies bodies = loop().bodies();
        bodies.nestedStarts++;
        callerWaits = true;
        try {
            if (loop().bodyThreads().isAwayFromHost()) {
                loop().bodyThreads().runOnLoopThread(() -> Context.EMPTY.run(this::runStretch));
            } else if (context == null && !present(ThreadState.current()).isBlank()) {
                Context.EMPTY.run(this::runStretch);
            } else {
                runStretch();
            }
        } finally {
            callerWaits = false;
            bodies.nestedStarts--;
        }
    }

    @Override
    void resumeCode() {
        loop().bodies().countSuspended(-1);
        runStretch();
    }

    /** Runs the machine to its next suspension or its end, as the body that this thread is running. */
    private void runStretch() {
        OnLoop state = (OnLoop) present(ThreadState.current());
        LiveBody outer = state.body;
        Context outerContext = state.context();
        state.body = this;
        Object outcome;
        try {
            if (context != null && context.hasWrappers()) {
                outcome = advanceWrapped(context);
            } else {
                state.setContext(context != null ? context : outerContext);
                outcome = advance();
            }
        } finally {
            state.body = outer;
            state.setContext(outerContext);
        }
        if (outcome != SUSPENDED) {
            end(outcome);
        }
    }

    private Object advance() {
        if (position != 0) {
            suspended = false;
            inHand = endWait();
        }
        try {
            Object value = present(machine).resume(this);
            return value == SUSPENDED ? value : Outcomes.ofValue(value);
        } catch (Throwable error) {
            return Outcomes.ofThrown(error);
        }
    }

    /** A wrapper that fails keeps a body from starting. One that has started must go on, or its cleanup would not run. */
    private Object advanceWrapped(Context captured) {
        inHand = null;
        try {
            captured.run(() -> inHand = advance());
        } catch (Throwable wrapperFailed) {
            if (inHand == null && position == 0) {
                return Outcomes.ofThrown(wrapperFailed);
            }
            loop().report(wrapperFailed);
            if (inHand == null) {
                captured.withoutWrappers().run(() -> inHand = advance());
            }
        }
        return takeInHand();
    }

    @Override
    void end(Object outcome) {
        machine = null;
        context = null;
        moreReferences = null;
        moreBits = null;
        super.end(outcome);
    }

    /** Nothing will resume it, and unlike a thread it is then collected. */
    @Override
    void freezeCode() {
        loop().bodies().countSuspended(-1);
    }

    @Override
    @Nullable
    Context context() {
        return context;
    }

    @Override
    boolean callerWaits() {
        return callerWaits;
    }

    @Override
    public boolean isRunning() {
        return !suspended;
    }

    @Override
    public StackTraceElement[] stack() {
        String at = place;
        if (at == null || !suspended) {
            return loop().bodyThreads().runningStack();
        }
        String[] parts = at.split(";", 4);
        String file = parts[3].isEmpty() ? null : parts[3];
        return new StackTraceElement[] {new StackTraceElement(parts[0], parts[1], file, Integer.parseInt(parts[2]))};
    }

    // Waiting

    @Override
    public boolean beginAwait(@Nullable Promise<?> promise) {
        try {
            Object outcome = beginWait((Cell<?>) required(promise, "promise"));
            inHand = outcome;
            return outcome == null;
        } catch (Throwable error) {
            return throwAtEnd(error);
        }
    }

    @Override
    public boolean beginEmit(@Nullable Object emitter, @Nullable Object item) {
        try {
            return beginAwait(((Waits.Emit) required(emitter, "emitter")).handOver(item));

        } catch (Throwable error) {
            return throwAtEnd(error);
        }
    }

    @Override
    public boolean beginHasNext(Iterator<?> items) {
        try {
            Promise<?> read = items instanceof Waits.HasNext awaiting ? awaiting.request() : null;
            return read != null && beginAwait(read);
        } catch (Throwable error) {
            return throwAtEnd(error);
        }
    }

    /** Raised in generated code, which has no line. */
    private record Misuse(Throwable error) {}

    private boolean throwAtEnd(Throwable error) {
        inHand = new Misuse(error);
        return false;
    }

    private Object takeInHand() {
        Object outcome = present(inHand);
        inHand = null;
        return outcome instanceof Misuse misuse ? new Failure(misuse.error.fillInStackTrace()) : outcome;
    }

    @Override
    public @Nullable Object endAwait() throws Exception {
        return Waiter.<@Nullable Object>awaited(takeInHand());
    }

    @Override
    public @Nullable Object endJoin() {
        return Waiter.<@Nullable Object>joined(takeInHand());
    }

    @Override
    public boolean endHasNext(Iterator<?> items) {
        if (inHand != null) {
            ((Waits.HasNext) items).receive(this::endJoin);
        }
        return items.hasNext();
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // a constant
    public Object suspend(int position, String place) {
        this.position = position;
        if (this.place != place) { // a store into an old object gives the collector a card to scan
            this.place = place;
        }
        suspended = true;
        loop().bodies().countSuspended(1);
        try {
            Context captured = Context.capture(); // another thread may resume the body
            if (context != captured) {
                context = captured;
            }
        } catch (Throwable wrapperFailed) {
            loop().report(wrapperFailed);
        }
        return SUSPENDED;
    }

    // Variables

    @Override
    public int position() {
        return position;
    }

    @Override
    public void saveReference(int slot, @Nullable Object value) {
        switch (slot) {
            case 0 -> reference0 = value;
            case 1 -> reference1 = value;
            case 2 -> reference2 = value;
            default -> {
                if (moreReferences == null || moreReferences.length <= slot - 3) {
                    moreReferences = moreReferences == null
                            ? new Object[slot - 2]
                            : Arrays.copyOf(moreReferences, 2 * (slot - 2));
                }
                moreReferences[slot - 3] = value;
            }
        }
    }

    @Override
    public @Nullable Object takeReference(int slot) {
        Object value = switch (slot) {
            case 0 -> reference0;
            case 1 -> reference1;
            case 2 -> reference2;
            default -> present(moreReferences)[slot - 3];
        };
        saveReference(slot, null);
        return value;
    }

    @Override
    public void saveBits(int slot, long bits) {
        if (slot == 0) {
            bits0 = bits;
            return;
        }
        if (moreBits == null || moreBits.length < slot) {
            moreBits = moreBits == null ? new long[slot] : Arrays.copyOf(moreBits, 2 * slot);
        }
        moreBits[slot - 1] = bits;
    }

    @Override
    public long takeBits(int slot) {
        return slot == 0 ? bits0 : present(moreBits)[slot - 1];
    }
}
