package dev.thenable.promise;

import static java.time.Duration.ofMillis;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/** A server that answers each request after 10 ms of loop time, and keeps the books. For one loop only (T1). */
final class FakeRemote {
    final IOException outage = new IOException("outage");
    final List<String> requests = new ArrayList<>();
    final List<String> opened = new ArrayList<>();
    final List<String> released = new ArrayList<>();

    /** What no flow may ever do. */
    final List<String> offences = new ArrayList<>();

    /** The index of the request that fails. */
    int failing = -1;

    /** Is given the index of each request just after its answer. */
    IntConsumer afterAnswer = index -> {};

    /** Set once the flow has been told to stop, after which it may only release. */
    boolean stopped;

    int inFlight;

    private enum Kind {
        WORK,
        OPEN,
        RELEASE
    }

    <T> Promise<T> call(String name, Work<T> answer) {
        return request(name, Kind.WORK, answer);
    }

    Promise<String> call(String name) {
        return call(name, () -> name);
    }

    Promise<String> open(String name) {
        return tryOpen(name, true).map(Optional::orElseThrow);
    }

    Promise<Optional<String>> tryOpen(String name, boolean free) {
        return request("open " + name, Kind.OPEN, () -> {
            if (!free) {
                return Optional.empty();
            }
            opened.add(name);
            return Optional.of(name);
        });
    }

    Promise<String> release(String name) {
        released.add(name);
        return request("release " + name, Kind.RELEASE, () -> name);
    }

    private <T> Promise<T> request(String name, Kind kind, Work<T> answer) {
        if (stopped && kind != Kind.RELEASE) {
            offences.add("began after the stop: " + name);
        }
        int index = requests.size();
        requests.add(name);
        inFlight++;
        Resolver<T> reply = Promise.resolver();
        Handle timer = EventLoop.current().setTimeout(ofMillis(10), () -> {
            inFlight--;
            try {
                if (index == failing) {
                    throw outage;
                }
                reply.resolve(answer.call());
            } catch (Throwable error) {
                reply.reject(error);
            }
            afterAnswer.accept(index);
        });
        reply.onCancel(() -> {
            if (kind != Kind.WORK) {
                offences.add("cancelled: " + name);
            }
            if (timer.cancel()) {
                inFlight--;
            }
        });
        return reply.promise();
    }
}
