package dev.thenable.races;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Code that runs beside a scenario. Its result may be ignored, as the stage fails the schedule if it throws. */
public record Racer<T>(Future<T> task) {
    public T get() throws ExecutionException, InterruptedException {
        return task.get();
    }

    boolean isDone() {
        return task.isDone();
    }
}
