package dev.thenable.loop;

import static dev.thenable.loop.internal.support.Arguments.positive;
import static dev.thenable.loop.internal.support.Arguments.required;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Several loops, for a service whose handlers need more than one core. Keep each piece of state on one of them, and it
 * still needs no lock. Any thread may call any method.
 *
 * <pre>{@code
 * try (EventLoopGroup group = EventLoopGroup.create(4)) {
 *     await(Promise.startOn(group.forKey(accountId), () -> deposit(accountId, 100)));
 * }
 * }</pre>
 */
public final class EventLoopGroup implements AutoCloseable {
    private static final AtomicInteger groups = new AtomicInteger();

    private final List<EventLoop> loops;
    private final AtomicLong turns = new AtomicLong();

    private EventLoopGroup(List<EventLoop> loops) {
        this.loops = loops;
    }

    /**
     * {@return a group of new, running loops} Each has a thread of its own and the default settings, and keeps the JVM
     * alive until it is closed.
     *
     * @param loops how many, usually the number of cores
     * @throws IllegalArgumentException if {@code loops} is less than 1
     */
    public static EventLoopGroup create(int loops) {
        positive(loops, "loops");
        String prefix = "thenable-group-" + groups.incrementAndGet() + "-";
        List<EventLoop> members = new ArrayList<>();
        for (int i = 1; i <= loops; i++) {
            members.add(EventLoop.builder().name(prefix + i).build());
        }
        return new EventLoopGroup(members);
    }

    /**
     * {@return each loop in turn, however busy it is} Use it for work that shares no state, such as a new connection.
     */
    public EventLoop next() {
        return loops.get(Math.floorMod(turns.getAndIncrement(), loops.size()));
    }

    /**
     * {@return the same loop for all equal keys} So the state of one key, used only there, needs no lock.
     *
     * @param key its {@code hashCode} picks the loop, and so must not change
     * @throws NullPointerException if {@code key} is null
     */
    public EventLoop forKey(Object key) {
        // Fibonacci hashing, so that keys with a common stride, such as even ids, still spread.
        long spread = Integer.toUnsignedLong(required(key, "key").hashCode() * 0x9E3779B9);
        return loops.get((int) ((spread * loops.size()) >>> Integer.SIZE));
    }

    /**
     * Closes all the loops at the same time, each as {@link EventLoop#close()} does. It waits for them, unless it is
     * called on one of them. Closing again does no harm.
     */
    @Override
    public void close() {
        loops.forEach(EventLoop::beginClosing);
        if (loops.stream().noneMatch(EventLoop::inLoop)) {
            loops.forEach(EventLoop::close);
        }
    }
}
