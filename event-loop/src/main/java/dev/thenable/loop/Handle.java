package dev.thenable.loop;

/**
 * Undoes a registration: a timer, a channel wait or a hold of an {@link EventLoop}, or a wrapper of
 * {@link AsyncLocal#propagate}. Any thread may use it. Dropping a handle cancels nothing.
 *
 * <pre>{@code
 * Handle heartbeat = loop.setInterval(ofSeconds(1), () -> System.out.println("alive"));
 * loop.setTimeout(ofSeconds(10), heartbeat::cancel);
 * }</pre>
 */
@FunctionalInterface
public interface Handle {
    /**
     * Ends the registration. A task that has begun is not interrupted, and this does not wait for it.
     *
     * @return true if this call ended it; false if it had ended already, as a timeout has once it fires
     */
    boolean cancel();
}
