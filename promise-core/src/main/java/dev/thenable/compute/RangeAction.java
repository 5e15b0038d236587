package dev.thenable.compute;

/** Works in place on one part of a range. */
@FunctionalInterface
public interface RangeAction {
    /** Handles the ints from {@code from} up to, but not including, {@code to}. */
    void run(int from, int to) throws Exception;
}
