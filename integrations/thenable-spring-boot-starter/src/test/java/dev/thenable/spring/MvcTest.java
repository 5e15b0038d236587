package dev.thenable.spring;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.AsyncWebRequest;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

class MvcTest extends WebContract {
    @EnableAutoConfiguration
    @EnableMethodSecurity
    @Import({Requests.class, Greetings.class, Greetings.Users.class, Vault.class})
    static class Application implements WebMvcConfigurer {
        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.httpBasic(Customizer.withDefaults()).build();
        }

        @Bean
        AuthenticationManager anybody() {
            return login -> UsernamePasswordAuthenticationToken.authenticated(login.getName(), null, List.of());
        }

        @Bean
        Requests.CurrentUser currentUser() {
            return () -> Promise.blocking(
                    () -> SecurityContextHolder.getContext().getAuthentication().getName());
        }

        @Override
        public void configureAsyncSupport(AsyncSupportConfigurer async) {
            async.registerDeferredResultInterceptors(new DeferredResultProcessingInterceptor() {
                @Override
                public <T> void beforeConcurrentHandling(NativeWebRequest request, DeferredResult<T> result) {
                    if (request.getHeader(HURRY) != null) {
                        ((AsyncWebRequest) request).setTimeout(1L);
                    }
                }
            });
        }
    }

    static class Vault {
        @PreAuthorize("authentication.name == 'ann'")
        public String open() {
            return "gold";
        }
    }

    @Override
    ConfigurableApplicationContext run() {
        return Boot.application("servlet", Application.class).run();
    }

    @Override
    boolean noticesDisconnects() {
        return false;
    }

    @Test
    void preAuthorizeKnowsTheUserBehindAPromise() throws Exception {
        Vault vault = application.getBean(Vault.class);
        requests.scripts.put("vault", () -> async(() -> await(Promise.blocking(vault::open))));
        assertThat(read(send("/script/vault", "ann", false))).isEqualTo(new Response(200, "gold"));
        assertThat(read(send("/script/vault", "bob", false)).status()).isEqualTo(403);
    }

    @Test
    void theLoopLeavesBootsExecutorInPlace() {
        assertThat(application.getBean(Executor.class)).isSameAs(application.getBean("applicationTaskExecutor"));
        assertThat(application.getBean(EventLoop.class)).hasToString("EventLoop[application]");
    }

    @Test
    void actuatorHasEachLoopsMeters() {
        for (String meter : List.of("lag", "busy", "queued", "bodies")) {
            assertThat(application
                            .getBean(MeterRegistry.class)
                            .get("thenable.loop." + meter)
                            .meters())
                    .extracting(each -> each.getId().getTag("loop"))
                    .containsExactlyInAnyOrder("shared", "applicationEventLoop");
        }
    }

    @Test
    void theDumpIsNotExposedUnasked() throws Exception {
        assertThat(get("/actuator/health").status()).isEqualTo(200);
        assertThat(get("/actuator/eventloops").status()).isEqualTo(404);
    }
}
