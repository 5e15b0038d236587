package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Parcel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a read tells the stages that it polls, and the polls that were put off to keep its stack short (L4). */
class Poller {
    final Pipeline pipeline;

    /** About how many stages' calls are on the stack, beyond the first few. */
    int depth;

    /** Whether no user code is waiting for the read to return, so that a generator may run inside it (T2). */
    boolean inOwnJob;

    /** Gives the item just polled back to where it came from, if that takes items back and no operator has used it. */
    @Nullable
    Runnable giveBack;

    private @Nullable List<Link> putOff;

    Poller(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** For an operator that keeps the item or makes something of it, so that it can no longer go back. */
    @SuppressWarnings("TypeParameterUnusedInFormals") // as for Stage.item
    final <T extends @Nullable Object> T use(@Nullable Object polled) {
        giveBack = null;
        return Stage.<T>item(polled);
    }

    /** The value of a settled promise. The stage's claim on one that was handed over goes with the item (C5). */
    final @Nullable Object valueOf(Promise<?> claimed) throws Throwable {
        Cell<?> promise = (Cell<?>) claimed;
        Object outcome = promise.outcome();
        if (outcome instanceof Failure failure) {
            throw failure.error;
        }
        giveBack = outcome instanceof Parcel ? promise::unclaim : null;
        return Outcomes.<@Nullable Object>value(outcome);
    }

    final void putOff(Link link) {
        if (putOff == null) {
            putOff = new ArrayList<>();
        }
        putOff.add(link);
    }

    /** Polls the last stage. Links that it could not reach are then polled from here, the deepest first. */
    final @Nullable Object poll(Stage last) throws Throwable {
        giveBack = null;
        Object polled = last.poll(this);
        if (putOff != null) {
            Runnable ofPolled = giveBack;
            catchUp(putOff);
            giveBack = ofPolled;
        }
        return polled;
    }

    private void catchUp(List<Link> links) {
        while (!links.isEmpty()) {
            int index = links.size() - 1;
            if (links.get(index).pollAhead(this) || links.size() == index + 1) {
                links.remove(index).arrive();
            }
        }
    }

    /** Whether the stages are sure to be released when this has done, and an error of that passed on. */
    boolean readsToEnd() {
        return false;
    }
}
