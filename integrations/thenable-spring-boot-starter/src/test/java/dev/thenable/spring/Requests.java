package dev.thenable.spring;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.slf4j.MDC;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The controller of both kinds of web application. */
@RestController
class Requests {
    /** Finds the name of the user, in the way of MVC or of WebFlux. */
    interface CurrentUser extends Supplier<Promise<String>> {}

    record Item(int id) {}

    final Map<String, Callable<Promise<String>>> scripts = new ConcurrentHashMap<>();
    final Map<String, Boolean> begun = new ConcurrentHashMap<>();
    final List<String> mixUps = new CopyOnWriteArrayList<>();
    final AtomicInteger running = new AtomicInteger();

    private final EventLoop loop;
    private final ObservationRegistry observations;
    private final CurrentUser user;

    Requests(EventLoop loop, ObservationRegistry observations, CurrentUser user) {
        this.loop = loop;
        this.observations = observations;
        this.user = user;
    }

    @GetMapping("/script/{name}")
    Promise<String> script(@PathVariable String name) throws Exception {
        return scripts.get(name).call();
    }

    @GetMapping("/items")
    Promise<List<Item>> items() {
        return Promise.sleep(ofMillis(1)).map(slept -> List.of(new Item(1), new Item(2)));
    }

    @GetMapping("/entity")
    Promise<ResponseEntity<String>> entity() {
        return Promise.resolve(ResponseEntity.accepted().body("queued"));
    }

    @GetMapping("/void")
    Promise<Void> nothing() {
        return Promise.sleep(ofMillis(1));
    }

    @GetMapping("/mixed/{id}/{fate}")
    Promise<String> mixed(@PathVariable int id, @PathVariable String fate) {
        try (var mdc = MDC.putCloseable("request", "user" + id)) {
            var visit = new Visit("user" + id, fate, observations.getCurrentObservation());
            EventLoop where = id % 4 < 2 ? loop : EventLoop.shared();
            return id % 2 == 0 ? withThread(where, visit) : ThreadlessRequests.serve(where, visit);
        }
    }

    private static Promise<String> withThread(EventLoop loop, Visit visit) {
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

    /** One request, and the context that all its code must see. */
    final class Visit {
        private final String name;
        private final String fate;
        private final Observation observation;

        Visit(String name, String fate, Observation observation) {
            this.name = name;
            this.fate = fate;
            this.observation = observation;
        }

        void begin() {
            running.incrementAndGet();
            begun.put(name, true);
            check();
        }

        void check() {
            Observation current = observations.getCurrentObservation();
            if (!name.equals(MDC.get("request")) || current == null || current != observation) {
                mixUps.add(name + " saw " + MDC.get("request") + " and " + current);
            }
        }

        Promise<Void> steps() {
            return Promise.sleep(ofMillis(1)).tap(slept -> check()).then(slept -> Promise.blocking(this::check));
        }

        Promise<String> ending() {
            return switch (fate) {
                case "succeed" -> user.get();
                case "fail" -> Promise.reject(new ResponseStatusException(HttpStatus.CONFLICT));
                default -> Promise.sleep(Duration.ofHours(1)).map(slept -> "late");
            };
        }

        void end() {
            check();
            running.decrementAndGet();
        }
    }
}
