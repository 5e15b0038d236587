package example;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import jakarta.annotation.PreDestroy;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@SpringBootApplication
@RestController
public class Service {
    private static final Logger log = LoggerFactory.getLogger(Service.class);

    private final Resolver<Void> closing = Promise.resolver();

    public static void main(String[] args) {
        SpringApplication.run(Service.class, args);
    }

    /** Leaves work behind that only begins at shutdown, and ends with an error that nobody handles. */
    @GetMapping("/hello/{name}")
    Promise<String> hello(@PathVariable String name) {
        try (var mdc = MDC.putCloseable("name", name)) {
            async(() -> {
                await(closing.promise());
                await(Promise.sleep(ofMillis(500)));
                log.info("Step: saved {}", MDC.get("name"));
                throw new IllegalStateException("Step: reported");
            });
            return async(() -> "Hello, " + await(Promise.blocking(() -> MDC.get("name"))));
        }
    }

    @EventListener(ContextClosedEvent.class)
    void onClosing() {
        closing.resolve(null);
    }

    @PreDestroy
    void destroy() {
        log.info("Step: destroyed");
    }
}
