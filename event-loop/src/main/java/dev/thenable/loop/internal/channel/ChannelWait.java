package dev.thenable.loop.internal.channel;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Tally;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A task that waits, once, for a channel to be ready. Any thread may cancel it. */
public final class ChannelWait implements Runnable {
    private static final int NAMED_CHANNELS = 10;

    final SelectableChannel channel;
    final int ops;
    final Owner owner = Context.owner();
    private final ChannelWaits waits;

    /** Running and cancelling both take it, and one of them wins. */
    private final AtomicReference<@Nullable Runnable> task;

    /** Null unless registered. On the loop only. */
    @Nullable
    SelectionKey key;

    /** In place of a key, on a hosted loop: the same wait on the loop that selects for it. Likewise. */
    @Nullable
    ChannelWait forwarded;

    /** Its neighbours in a {@link WaitList}, under that one's lock. */
    @Nullable
    ChannelWait earlier;

    @Nullable
    ChannelWait later;

    ChannelWait(ChannelWaits waits, SelectableChannel channel, int ops, Runnable task) {
        this.waits = waits;
        this.channel = channel;
        this.ops = ops;
        this.task = new AtomicReference<>(task);
    }

    @Override
    public void run() {
        Runnable taken = take();
        if (taken != null) {
            taken.run();
        }
    }

    /** Returns whether this call stopped the wait. */
    public boolean cancel() {
        boolean won = take() != null;
        if (won) {
            waits.discard(this);
        }
        return won;
    }

    /** Names the first few channels of each kind of wait, and counts the rest. */
    static List<String> describe(List<ChannelWait> waits) {
        Tally<String> kinds = new Tally<>();
        Tally<String> lines = new Tally<>();
        for (ChannelWait wait : waits) {
            String kind = wait.kind();
            lines.add(kind + " on " + (kinds.add(kind, 1) <= NAMED_CHANNELS ? wait.channel : "other channels"), 1);
        }
        return lines.lines("other channel waits");
    }

    /** What it waits for, but not on which channel. */
    private String kind() {
        String wanted = switch (ops) {
            case SelectionKey.OP_READ -> "read";
            case SelectionKey.OP_WRITE -> "write";
            case SelectionKey.OP_CONNECT -> "connect";
            case SelectionKey.OP_ACCEPT -> "accept";
            default -> "operations " + ops;
        };
        return "channel wait to " + wanted;
    }

    boolean isLive() {
        return task.get() != null;
    }

    private @Nullable Runnable take() {
        Runnable taken = isLive() ? task.getAndSet(null) : null;
        if (taken != null) {
            waits.countEnded();
        }
        return taken;
    }
}
