package dev.thenable.loop;

/** Undoes a registration, such as a timer. Any thread may use it. */
@FunctionalInterface
public interface Handle {
    /**
     * Ends the registration.
     *
     * @return true if this call ended it; false if it had ended already
     */
    boolean cancel();
}
