package dev.thenable.loop.internal.channel;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.queue.Mailbox;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.loop.internal.wait.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A loop's channel waits, on a selector that is opened for the first of them. On the loop only, unless it says. */
public final class ChannelWaits {
    /** Closing a channel gives no event, and its descriptor lives until the next select. So look this often. */
    private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long RELEASE_PATIENCE_SECONDS = 1;

    /** The waits on one channel: its key's attachment. */
    private record OnChannel(List<ChannelWait> list) {}

    /** The loop that selects for all hosted ones. */
    public interface SelectingLoop {
        /** Its waits, with their selector open. */
        ChannelWaits waits() throws IOException;
    }

    private final Mailbox loop;

    /** Set for a hosted loop, which has no thread to select with (H3). */
    private final @Nullable SelectingLoop selectsInstead;

    /** The channels that this loop has left registered with that one. */
    private @Nullable Set<SelectableChannel> lent;

    final Registry registry;

    private final ArrayDeque<ChannelWait> ready = new ArrayDeque<>(0);

    /** Any thread may read it, to wake the loop. */
    private volatile @Nullable Selector selector;

    /** More than the selector has, once a channel has been closed. */
    private int keysMade;

    private long nextSweep;
    private boolean justSelected;

    /** Refuses the tasks that run because the loop closes. */
    private Predicate<Owner> refused = owner -> false;

    public ChannelWaits(Mailbox loop, Registry registry, @Nullable SelectingLoop selectsInstead) {
        this.registry = registry;
        this.loop = loop;
        this.selectsInstead = selectsInstead;
    }

    /** Any thread. */
    public ChannelWait start(SelectableChannel channel, int ops, Runnable task) {
        if (ops == 0 || (ops & ~channel.validOps()) != 0) {
            throw new IllegalArgumentException("selectionOp is " + ops + ", which this channel does not support."
                    + " Pass a SelectionKey.OP_ constant that is in its validOps().");
        }
        if (channel.isOpen() && channel.isBlocking()) {
            throw new IllegalArgumentException("The channel is blocking. Call configureBlocking(false) first.");
        }
        if (ops == SelectionKey.OP_ACCEPT && !channel.isOpen()) {
            freeClosedChannels();
        }
        loop.requireOpen();
        boolean here = loop.inLoop();
        if (here && refused.test(Context.owner())) {
            throw loop.closedError();
        }
        ChannelWait wait = new ChannelWait(this, channel, ops, task);
        registry.add(wait, Wait.Kind.CHANNEL);
        if (here) {
            try {
                register(wait);
            } catch (IOException noSelector) {
                wait.cancel();
                throw new UncheckedIOException("Could not open a selector. Check the limit on open files.", noSelector);
            }
        } else if (!loop.offerNewWork(() -> registerForOtherThread(wait))) {
            wait.cancel();
            throw loop.closedError();
        }
        return wait;
    }

    /**
     * Any thread. A closed listener keeps its port, and takes connections, until each selector that knows it has selected
     * again. This selects in the loop's place, so it waits for none of the loop's code. Readiness is level-triggered, so
     * the loop misses no event.
     */
    private void freeClosedChannels() {
        try {
            if (selectsInstead != null) {
                selectsInstead.waits().freeClosedChannels();
                return;
            }
            Selector open = selector;
            if (open == null) {
                return;
            }
            synchronized (this) {
                open.wakeup();
                open.selectNow(key -> {});
                open.wakeup(); // in place of any that was meant for the loop
            }
        } catch (ClosedSelectorException alreadyFreed) {
            // Closing the selector let go of every channel.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Keeps the loop from going back to sleep in the selector while {@link #freeClosedChannels} waits to get in. */
    private synchronized Selector selectorOnceFree() {
        return present(selector);
    }

    private void registerForOtherThread(ChannelWait wait) {
        try {
            register(wait);
        } catch (IOException noSelector) {
            ready.add(wait); // the task gets the error when it waits again, from the loop
        }
    }

    private void register(ChannelWait wait) throws IOException {
        if (!wait.isLive()) {
            return;
        }
        if (selectsInstead != null) {
            forward(wait, selectsInstead.waits());
            return;
        }
        try {
            SelectionKey key = keyFor(wait.channel);
            if ((key.interestOps() & wait.ops) != wait.ops) {
                key.interestOpsOr(wait.ops);
            }
            wait.key = key;
            waitsOn(key).add(wait);

        } catch (ClosedChannelException | CancelledKeyException | IllegalBlockingModeException unusable) {
            ready.add(wait); // the task finds out when it tries its call
        }
    }

    private void forward(ChannelWait wait, ChannelWaits selecting) {
        Runnable arrive = () -> {
            if (wait.forwarded != null) {
                makeReady(wait);
            }
        };
        if (lent == null) {
            lent = Collections.newSetFromMap(new WeakHashMap<>());
        }
        lent.add(wait.channel);
        try {
            wait.forwarded = selecting.start(wait.channel, wait.ops, () -> loop.offer(arrive));

        } catch (IllegalArgumentException madeBlockingMeanwhile) {
            ready.add(wait);
        }
    }

    /** On the loop, or before it starts. */
    public Selector openSelector() throws IOException {
        Selector open = selector;
        if (open == null) {
            open = Selector.open();
            selector = open;
        }
        return open;
    }

    private SelectionKey keyFor(SelectableChannel channel) throws IOException {
        Selector open = openSelector();
        SelectionKey key = channel.keyFor(open);
        if (key == null) {
            key = channel.register(open, 0, new OnChannel(new ArrayList<>(2)));
            keysMade++;
        }
        return key;
    }

    private static List<ChannelWait> waitsOn(SelectionKey key) {
        return ((OnChannel) present(key.attachment())).list;
    }

    /** Any thread. */
    void discard(ChannelWait wait) {
        if (loop.inLoop()) {
            unregister(wait);
        } else {
            loop.offer(() -> unregister(wait));
        }
    }

    /**
     * The key stays, and so does its interest in reading, as the next such wait mostly comes before the next bytes. If
     * it does not, their event finds no wait, and the interest goes then.
     */
    private void unregister(ChannelWait wait) {
        if (wait.forwarded != null) {
            wait.forwarded.cancel();
            wait.forwarded = null;
        }
        SelectionKey key = wait.key;
        if (key == null) {
            return;
        }
        wait.key = null;

        waitsOn(key).remove(wait);
        if (wait.ops != SelectionKey.OP_READ) { // a channel mostly stays ready for the others
            dropUnwantedInterest(key);
        }
    }

    private static void dropUnwantedInterest(SelectionKey key) {
        List<ChannelWait> waits = waitsOn(key);
        int stillWanted = 0;
        for (int i = 0; i < waits.size(); i++) {
            stillWanted |= waits.get(i).ops;
        }
        try {
            key.interestOps(stillWanted);
        } catch (CancelledKeyException closed) {
            // The next sweep finds its other waits.
        }
    }

    /** Any thread. */
    public int size() {
        return registry.size(Wait.Kind.CHANNEL);
    }

    public boolean hasReady() {
        return !ready.isEmpty();
    }

    /** Any thread. While this holds, the loop sleeps in {@link #select}. */
    public boolean isOpen() {
        return selector != null;
    }

    /** Any thread. */
    public void wake() {
        Selector open = selector;
        if (open != null) {
            open.wakeup();
        }
    }

    /** Waits for a channel, a {@link #wake} or the time, which is rounded up to milliseconds. */
    public void select(long nanos) {
        long limit = keysMade > 0 ? Math.min(nanos, SWEEP_NANOS) : nanos;
        try {
            Selector open = selectorOnceFree();
            if (limit == 0) {
                open.selectNow(this::collectReady);
            } else {
                open.select(this::collectReady, limit == Clock.NEVER ? 0 : (limit - 1) / 1_000_000 + 1);
            }
            justSelected = true;
            if (open.keys().size() < keysMade && Clock.REAL.until(nextSweep) <= 0) {
                keysMade = open.keys().size();
                nextSweep = Clock.REAL.after(SWEEP_NANOS);
                registry.snapshot(kind -> kind == Wait.Kind.CHANNEL).stream()
                        .map(ChannelWait.class::cast)
                        .filter(wait -> wait.key != null && !wait.channel.isOpen())
                        .forEach(this::makeReady);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Once a turn. Returns how many waits are ready. */
    public int poll() {
        if (keysMade > 0 && !justSelected) {
            select(0);
        }
        justSelected = false;
        return ready.size();
    }

    public ChannelWait takeReady() {
        return ready.remove();
    }

    private void collectReady(SelectionKey key) {
        int readyOps;
        try {
            readyOps = key.readyOps();
        } catch (CancelledKeyException closed) {
            readyOps = ~0;
        }
        List<ChannelWait> waits = waitsOn(key);
        int waitsBefore = waits.size();
        for (int i = 0; i < waits.size(); ) {
            if ((waits.get(i).ops & readyOps) != 0) {
                makeReady(waits.get(i));
            } else {
                i++;
            }
        }
        if (waits.size() == waitsBefore) {
            dropUnwantedInterest(key);
        }
    }

    private void makeReady(ChannelWait wait) {
        unregister(wait);
        ready.add(wait);
    }

    /** For closing: runs the wait's task now, and meanwhile refuses new waits to those owners. */
    void runRefusingWaits(ChannelWait wait, Predicate<Owner> owners) {
        unregister(wait);
        refused = owners;
        try {
            wait.run();
        } finally {
            refused = owner -> false;
        }
    }

    /** Leaves no channel registered, so that each can be made blocking again. */
    public void closeSelector() {
        try {
            Selector open = selector;
            if (open != null) {
                open.close();
            } else if (lent != null) {
                present(selectsInstead).waits().release(List.copyOf(lent));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Off the loop. The wait is bounded, because this loop may be inside a call to the caller's host. */
    private void release(List<SelectableChannel> channels) {
        var released = new CountDownLatch(1);
        loop.offer(() -> {
            for (SelectableChannel channel : channels) {
                SelectionKey key = channel.keyFor(present(selector));
                if (key != null && waitsOn(key).isEmpty()) {
                    key.cancel();
                }
            }
            select(0); // which is what takes a cancelled key off its channel
            released.countDown();
        });
        try {
            var unused = released.await(RELEASE_PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
