package dev.thenable.races;

/** A few threads that race, and what must hold whichever wins. It knows nothing of the tool that schedules them. */
@FunctionalInterface
public interface Scenario {
    /**
     * Plays one schedule. It fails by throwing, or by waiting for something that never comes.
     *
     * @return which way the race went, for the tally
     */
    Object play(Stage stage) throws Exception;
}
