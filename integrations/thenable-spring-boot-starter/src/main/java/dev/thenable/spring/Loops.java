package dev.thenable.spring;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.EventLoopGroup;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * The loops that an application context uses.
 *
 * @param names the shared loop first, and then the context's own, in the order declared
 */
record Loops(Map<EventLoop, String> names) {
    /** Leaves out a parent context's loops, which are not this one's to close. */
    static Loops in(ListableBeanFactory beans) {
        Map<EventLoop, String> names = new LinkedHashMap<>();
        names.put(EventLoop.shared(), "shared");
        beans.getBeansOfType(EventLoop.class, false, true).forEach((name, loop) -> names.putIfAbsent(loop, name));
        beans.getBeansOfType(EventLoopGroup.class, false, true).forEach((name, group) -> {
            int number = 0;
            for (EventLoop loop : membersOf(group)) {
                names.putIfAbsent(loop, name + "-" + ++number);
            }
        });
        return new Loops(names);
    }

    /** A group spreads keys evenly, so a few for each loop reach them all. Other callers could make next() skip one. */
    private static Set<EventLoop> membersOf(EventLoopGroup group) {
        Set<EventLoop> members = new LinkedHashSet<>();
        for (int key = 0; key <= 4 * members.size(); key++) {
            members.add(group.forKey(key));
        }
        return members;
    }
}
