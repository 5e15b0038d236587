package dev.thenable.threadless;

import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import dev.thenable.stream.Emitter;
import io.vavr.CheckedConsumer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Stands for a library: the compiler cannot see that a call of a general-purpose interface waits. */
final class Elsewhere {
    private Elsewhere() {}

    static <T> T awaitIt(Promise<T> promise) throws Exception {
        return ((Callable<T>) () -> await(promise)).call();
    }

    static <T> T joinIt(Promise<T> promise) {
        return ((Supplier<T>) promise::join).get();
    }

    static void emitOne(Emitter<Integer> out) throws Throwable {
        ((CheckedConsumer<Integer>) out::emit).accept(1);
    }

    static void readAll(AsyncStream<Integer> stream, List<Object> into) {
        stream.awaitEach().forEach(into::add);
    }

    static void runProgram(List<Object> log) throws Exception {
        Async.run(() -> log.add("started"));
    }
}
