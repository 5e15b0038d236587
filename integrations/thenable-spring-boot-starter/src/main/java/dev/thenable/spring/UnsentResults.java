package dev.thenable.spring;

import dev.thenable.promise.Promise;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Withdraws from the promise of a WebFlux request that ended while its controller was still running. WebFlux discards
 * that result without subscribing, which is enough to stop a {@code Mono}, but a promise's work has begun.
 */
final class UnsentResults implements WebFilter {
    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return chain.filter(exchange).doOnDiscard(HandlerResult.class, result -> {
            if (result.getReturnValue() instanceof Promise<?> promise) {
                promise.toCompletableFuture().cancel(false);
            }
        });
    }
}
