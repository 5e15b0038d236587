package dev.thenable.transit;

import dev.thenable.loop.EventLoop;
import java.util.concurrent.ForkJoinPool;

/** The same on a hosted loop. */
class HostedTransitTest extends TransitTest {
    @Override
    EventLoop.Builder builder() {
        return EventLoop.builder().host(ForkJoinPool.commonPool());
    }
}
