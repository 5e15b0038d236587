package dev.thenable.loop.internal.channel;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The registered waits, oldest first. They carry their own links, since one comes and goes with every message. Only the
 * loop changes it; the lock is for the sake of a dump.
 */
final class WaitList {
    private @Nullable ChannelWait oldest;
    private @Nullable ChannelWait newest;

    synchronized void add(ChannelWait wait) {
        wait.earlier = newest;
        if (newest == null) {
            oldest = wait;
        } else {
            newest.later = wait;
        }
        newest = wait;
    }

    /** The wait must be in the list. */
    synchronized void remove(ChannelWait wait) {
        if (wait.earlier == null) {
            oldest = wait.later;
        } else {
            wait.earlier.later = wait.later;
        }
        if (wait.later == null) {
            newest = wait.earlier;
        } else {
            wait.later.earlier = wait.earlier;
        }
        wait.earlier = null;
        wait.later = null;
    }

    synchronized List<ChannelWait> snapshot() {
        List<ChannelWait> all = new ArrayList<>();
        for (ChannelWait wait = oldest; wait != null; wait = wait.later) {
            all.add(wait);
        }
        return all;
    }
}
