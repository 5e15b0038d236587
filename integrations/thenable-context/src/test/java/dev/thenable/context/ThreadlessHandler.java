package dev.thenable.context;

import static dev.thenable.context.InterleavedRequestsTest.TRACE;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.context.InterleavedRequestsTest.Request;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import io.micrometer.observation.Observation;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;

/** The test's handler again, as a body that shares its thread with the other requests. */
@Threadless
final class ThreadlessHandler {
    private ThreadlessHandler() {}

    static Promise<String> handle(Request request, InterleavedRequestsTest test) {
        Thread caller = Thread.currentThread();
        return async(() -> {
            if (!Thread.currentThread().equals(caller)) {
                test.faults.add("The body was not rewritten");
            }
            test.begin(request);
            try (Scope trace = Context.current().with(TRACE, request.id()).makeCurrent();
                    Observation.Scope observed =
                            Observation.start(request.id(), test.observations).openScope()) {
                await(test.step(request));
                test.expect("a threadless body", request.id(), request.id());
                return await(InterleavedRequestsTest.lastStep(request));
            } finally {
                test.end(request);
            }
        });
    }
}
