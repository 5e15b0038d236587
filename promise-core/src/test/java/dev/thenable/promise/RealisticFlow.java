package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/** Three flows of a network client, written as a user would write them. */
enum RealisticFlow {
    /** A consumer that the server creates after the client has given up must still be closed. */
    SUBSCRIBE(
            "receive for consumer",
            "authorise",
            "load topic",
            "check schema",
            "open consumer",
            "receive for consumer",
            "release consumer") {
        @Override
        Promise<String> start(FakeRemote remote) {
            return remote.call("authorise")
                    .then(role -> remote.call("load topic"))
                    .then(topic -> remote.call("check schema"))
                    .then(schema -> Promise.using(
                            remote.open("consumer"),
                            consumer -> remote.call("receive for " + consumer),
                            remote::release));
        }
    },

    /** The lock is busy twice. A notice ends the first wait, and the holder's lease running out ends the second. */
    LOCK(
            "update under lock",
            "open watch",
            "open lock",
            "open lock",
            "open lock",
            "update under lock",
            "release lock",
            "release watch") {
        @Override
        Promise<String> start(FakeRemote remote) {
            return Promise.using(remote.open("watch"), watch -> async(() -> updateWhenFree(remote)), remote::release)
                    .timeout(ofSeconds(1));
        }

        private String updateWhenFree(FakeRemote remote) throws Exception {
            // A3: a body that was handed a value as it was cancelled would otherwise start one more round.
            for (int round = 0; !Async.isCancelled(); round++) {
                Duration noticeIn = round == 0 ? ofMillis(20) : ofHours(1);
                Optional<String> updated = await(tryUpdate(remote, round == 2)
                        .then(result -> result.isPresent()
                                ? Promise.resolve(result)
                                : noticeOrExpiry(noticeIn).map(woken -> result)));
                if (updated.isPresent()) {
                    return updated.get();
                }
            }
            throw new CancellationException();
        }

        private Promise<Optional<String>> tryUpdate(FakeRemote remote, boolean free) {
            return Promise.using(
                    remote.tryOpen("lock", free),
                    lock -> lock.isPresent()
                            ? remote.call("update under lock").map(Optional::of)
                            : Promise.resolve(lock),
                    lock -> lock.isPresent() ? remote.release(lock.get()) : Promise.resolve());
        }

        private Promise<?> noticeOrExpiry(Duration noticeIn) {
            var notice = Promise.sleep(noticeIn);
            var expiry = Promise.sleep(ofMillis(50));
            // C7: the loser of a race runs on unless it is cancelled.
            return Promise.race(notice, expiry).andFinally(() -> {
                notice.cancel();
                expiry.cancel();
            });
        }
    },

    /** The second page is ready on the third poll. Each page is stored while the next is fetched. */
    POLL(
            "3 pages",
            "open buffer",
            "poll 0",
            "store 0",
            "poll 1",
            "poll 1",
            "poll 1",
            "store 1",
            "poll 2",
            "store 2",
            "release buffer") {
        @Override
        Promise<String> start(FakeRemote remote) {
            return Promise.using(
                    remote.open("buffer"),
                    buffer -> Async.scope(scope -> {
                        int pages = 0;
                        for (; pages < 3 && !Async.isCancelled(); pages++) {
                            int page = await(poll(remote, pages));
                            scope.fork(() -> await(remote.call("store " + page)));
                        }
                        return pages + " pages";
                    }),
                    remote::release);
        }

        private Promise<Integer> poll(FakeRemote remote, int page) {
            String request = "poll " + page;
            Retry whileNotReady = Retry.attempts(5)
                    .backoff(ofMillis(20), ofSeconds(1))
                    .when(NoSuchElementException.class::isInstance);
            return Promise.retry(
                    whileNotReady,
                    () -> remote.call(request, () -> {
                        if (page == 1 && Collections.frequency(remote.requests, request) < 3) {
                            throw new NoSuchElementException("not ready");
                        }
                        return page;
                    }));
        }
    };

    final String result;

    /** The requests of an undisturbed run, in order. */
    @SuppressWarnings("ImmutableEnumChecker") // List.of
    final List<String> requests;

    RealisticFlow(String result, String... requests) {
        this.result = result;
        this.requests = List.of(requests);
    }

    abstract Promise<String> start(FakeRemote remote);
}
