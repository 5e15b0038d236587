package dev.thenable.threadless;

import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import dev.thenable.stream.Emitter;
import java.util.List;

/** Code in another file, which is never rewritten. */
final class Elsewhere {
    private Elsewhere() {}

    static <T> T awaitIt(Promise<T> promise) throws Exception {
        return await(promise);
    }

    static <T> T joinIt(Promise<T> promise) {
        return promise.join();
    }

    static void emitOne(Emitter<Integer> out) throws Exception {
        out.emit(1);
    }

    static void readAll(AsyncStream<Integer> stream, List<Object> into) {
        for (Integer item : stream.awaitEach()) {
            into.add(item);
        }
    }

    static void runProgram(List<Object> log) throws Exception {
        Async.run(() -> log.add("started"));
    }
}
