package dev.thenable.spring;

import dev.thenable.loop.EventLoop;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.core.env.Environment;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import reactor.core.publisher.Hooks;

/**
 * Lets a Spring Boot 3.5 or 4 application use promises. Boot applies it by itself.
 *
 * <pre>{@code
 * @GetMapping("/hello/{id}")
 * Promise<String> hello(@PathVariable int id) {
 *     return async(() -> "Hello, " + await(blocking(() -> users.nameOf(id))));
 * }
 * }</pre>
 *
 * <ul>
 *   <li>MVC and WebFlux controllers may return a {@code Promise}. A request that times out, or whose client the server
 *       finds gone, withdraws from it.
 *   <li>The MDC, Spring Security's context and the current trace follow the work.
 *   <li>An {@link EventLoop} can be injected. Unless the application declares one, it is a loop named {@code
 *       application}, which closes with the context.
 *   <li>Once the web server has stopped, and before any bean is destroyed, the shared loop and the loop beans get {@code
 *       spring.lifecycle.timeout-per-shutdown-phase} to finish their work.
 *   <li>Reports go to the logger {@code dev.thenable}.
 *   <li>With Actuator there are the meters {@code thenable.loop.*}, and an endpoint {@code eventloops} that can be exposed.
 *   <li>Start-up fails if a method that returns a {@code Promise} is {@code @Transactional} with a transaction manager that
 *       is bound to a thread.
 * </ul>
 */
// A loop is an Executor, and Boot makes its applicationTaskExecutor only if it has seen no other.
@AutoConfiguration(after = TaskExecutionAutoConfiguration.class)
public final class ThenableAutoConfiguration {
    ThenableAutoConfiguration() {}

    @Bean
    static ProcessHooks thenableProcessHooks() {
        return new ProcessHooks();
    }

    /** As a fallback, it is not given to code that asks for an {@code Executor} while there is another. */
    @Bean
    @Fallback
    @ConditionalOnMissingBean
    EventLoop applicationEventLoop() {
        EventLoop loop = EventLoop.builder().name("application").build();
        ApplicationLog.takeReportsOf(loop);
        return loop;
    }

    @Bean
    Loops thenableLoops(ConfigurableListableBeanFactory beans) {
        return Loops.in(beans);
    }

    @Bean
    LoopShutdown thenableLoopShutdown(Loops loops, ConfigurableApplicationContext context) {
        Duration grace = Binder.get(context.getEnvironment())
                .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
                .orElseGet(() -> Duration.ofSeconds(30));
        return new LoopShutdown(loops, context, grace);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(WebMvcConfigurer.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Mvc {
        @Bean
        MvcPromises thenableMvcPromises() {
            return new MvcPromises();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HandlerResult.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class WebFlux {
        /** WebFlux keeps the user and the trace in Reactor's context. Only as thread-locals can they follow a promise. */
        @Bean
        static WebFluxPromises thenableWebFluxPromises(Environment environment) {
            if (!environment.containsProperty("spring.reactor.context-propagation")) {
                Hooks.enableAutomaticContextPropagation();
            }
            return new WebFluxPromises();
        }

        @Bean
        UnsentResults thenableUnsentResults() {
            return new UnsentResults();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(PlatformTransactionManager.class)
    static class Transactions {
        @Bean
        TransactionalCheck thenableTransactionalCheck(ConfigurableListableBeanFactory beans) {
            return new TransactionalCheck(beans);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class Meters {
        @Bean
        LoopMeters thenableLoopMeters(Loops loops) {
            return new LoopMeters(loops);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Actuator {
        @Bean
        @ConditionalOnAvailableEndpoint
        EventLoopsEndpoint thenableEventLoopsEndpoint(Loops loops) {
            return new EventLoopsEndpoint(loops);
        }
    }
}
