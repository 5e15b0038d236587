package dev.thenable.spring;

import dev.thenable.promise.Promise;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ReactiveTypeDescriptor;
import reactor.core.publisher.Mono;

/** Lets a WebFlux controller return a promise wherever it could return a {@code Mono}. */
final class WebFluxPromises implements BeanPostProcessor {
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof ReactiveAdapterRegistry adapters) {
            adapters.registerReactiveType(
                    ReactiveTypeDescriptor.nonDeferredAsyncValue(Promise.class, Promise::resolve),
                    // A cancelled Mono cancels its future, which withdraws from the promise.
                    promise -> Mono.fromFuture(((Promise<?>) promise)::toCompletableFuture),
                    publisher -> Promise.from(Mono.from(publisher).toFuture()));
        }
        return bean;
    }
}
