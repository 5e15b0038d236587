package dev.thenable.stream;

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

    private @Nullable List<Link> putOff;

    Poller(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    final void putOff(Link link) {
        if (putOff == null) {
            putOff = new ArrayList<>();
        }
        putOff.add(link);
    }

    /** Polls the last stage. Links that it could not reach are then polled from here, the deepest first. */
    final @Nullable Object poll(Stage last) throws Throwable {
        Object polled = last.poll(this);
        if (putOff != null) {
            catchUp(putOff);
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
