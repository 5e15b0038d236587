package dev.thenable.spring;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;

@Threadless
final class ThreadlessRequests {
    private ThreadlessRequests() {}

    static Promise<String> serve(EventLoop loop, Requests.Visit visit) {
        return async(loop, () -> {
            visit.begin();
            try {
                await(visit.steps());
                visit.check();
                return await(visit.ending());
            } finally {
                visit.end();
            }
        });
    }
}
