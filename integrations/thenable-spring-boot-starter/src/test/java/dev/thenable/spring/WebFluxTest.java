package dev.thenable.spring;

import static dev.thenable.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.ReactiveAuthenticationManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class WebFluxTest extends WebContract {
    @EnableAutoConfiguration
    @Import({Requests.class, Greetings.class})
    static class Application {
        final CompletableFuture<Void> inController = new CompletableFuture<>();
        final CompletableFuture<Void> givenUp = new CompletableFuture<>();

        @Bean
        SecurityWebFilterChain security(ServerHttpSecurity http) {
            return http.httpBasic(Customizer.withDefaults()).build();
        }

        @Bean
        ReactiveAuthenticationManager anybody() {
            return login ->
                    Mono.just(UsernamePasswordAuthenticationToken.authenticated(login.getName(), null, List.of()));
        }

        @Bean
        Requests.CurrentUser currentUser() {
            return () -> Promise.from(ReactiveSecurityContextHolder.getContext()
                    .map(context -> context.getAuthentication().getName())
                    .contextCapture()
                    .toFuture());
        }

        /** WebFlux has no timeout of its own. */
        @Bean
        WebFilter timeouts() {
            return (exchange, chain) -> {
                Mono<Void> served = chain.filter(exchange);
                if (exchange.getRequest().getPath().value().equals("/script/slow")) {
                    return served.timeout(Mono.fromFuture(inController).publishOn(Schedulers.parallel()), unavailable())
                            .doOnError(error -> givenUp.complete(null));
                }
                return exchange.getRequest().getHeaders().getFirst(HURRY) == null
                        ? served
                        : served.timeout(Duration.ofMillis(1), unavailable());
            };
        }

        private static Mono<Void> unavailable() {
            return Mono.error(new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE));
        }
    }

    @Override
    ConfigurableApplicationContext run() {
        // Boot would choose Tomcat, which the other tests need.
        Class<?> netty = ClassUtils.resolveClassName(
                SpringBootVersion.getVersion().startsWith("3.")
                        ? "org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory"
                        : "org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory",
                null);
        return Boot.application("reactive", Application.class, Greetings.Users.class)
                .initializers(context -> ((GenericApplicationContext) context).registerBean(netty))
                .properties("management.endpoints.web.exposure.include=eventloops")
                .run();
    }

    @AfterAll
    void restoreReactor() {
        Hooks.disableAutomaticContextPropagation();
    }

    @Override
    boolean noticesDisconnects() {
        return true;
    }

    @Test
    void aRequestThatEndsBeforeItsControllerReturnsStillCancelsTheWork() throws Exception {
        Application filter = application.getBean(Application.class);
        Resolver<String> work = Promise.resolver();
        work.onCancel(() -> {});
        requests.scripts.put("slow", () -> {
            filter.inController.complete(null);
            filter.givenUp.join();
            return work.promise();
        });
        assertThat(get("/script/slow").status()).isEqualTo(503);
        eventually().until(() -> work.promise().state() == Promise.State.CANCELLED);
    }

    @Test
    void theDumpCanBeExposed() throws Exception {
        Promise<Object> stuck = Promise.resolver().promise().named("the stock level");
        assertThat(get("/actuator/eventloops").body()).contains("EventLoop[application]", "the stock level");
        stuck.cancel();
    }
}
