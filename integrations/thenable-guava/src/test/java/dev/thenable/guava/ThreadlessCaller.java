package dev.thenable.guava;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;

@Threadless
final class ThreadlessCaller {
    private ThreadlessCaller() {}

    static Promise<String> greet(GreeterStub stub, String name) {
        return async(() -> await(GuavaFutures.start(() -> stub.greet(name))) + " for " + GrpcTest.CALLER.get());
    }
}
