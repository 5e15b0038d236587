package dev.thenable.loop.internal.channel;

import dev.thenable.loop.internal.support.Tally;
import dev.thenable.loop.internal.wait.Dump;
import dev.thenable.loop.internal.wait.Wait;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A task that waits, once, for a channel to be ready. Any thread may cancel it. */
public final class ChannelWait extends Wait implements Runnable {
    private static final int NAMED_CHANNELS = 10;

    final SelectableChannel channel;
    final int ops;

    private final ChannelWaits waits;

    /** Running and cancelling both take it, and one of them wins. */
    private final AtomicReference<@Nullable Runnable> task;

    /** Null unless registered. On the loop only. */
    @Nullable
    SelectionKey key;

    /** In place of a key, on a hosted loop: the same wait on the loop that selects for it. Likewise. */
    @Nullable
    ChannelWait forwarded;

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

    /** The task runs now, and finds that it can't wait again. */
    @Override
    protected void cutShort() {
        waits.runRefusingWaits(this, owner -> !owner.isCleanup());
    }

    @Override
    protected void abandon() {
        waits.runRefusingWaits(this, owner -> true);
    }

    @Override
    protected void describe(Dump dump) {
        dump.section(Lines.class, Lines::new).add(this);
    }

    /** Names the first few channels of each purpose, and counts the rest. */
    private static final class Lines implements Dump.Section {
        private final Tally<String> purposes = new Tally<>();
        private final Tally<String> lines = new Tally<>();

        void add(ChannelWait wait) {
            String purpose = wait.purpose();
            lines.add(
                    purpose + " on " + (purposes.add(purpose, 1) <= NAMED_CHANNELS ? wait.channel : "other channels"),
                    1);
        }

        @Override
        public List<String> lines() {
            return lines.lines("other channel waits");
        }
    }

    /** What it waits for, but not on which channel. */
    private String purpose() {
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
            waits.registry.remove(this);
        }
        return taken;
    }
}
