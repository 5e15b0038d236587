package dev.thenable.spring;

import static dev.thenable.spring.ApplicationLog.LOG;

import dev.thenable.promise.Promise;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Lets an MVC controller return a promise of whatever it could return directly. */
final class MvcPromises implements WebMvcConfigurer, AsyncHandlerMethodReturnValueHandler {
    @Override
    public void addReturnValueHandlers(List<HandlerMethodReturnValueHandler> handlers) {
        handlers.add(this);
    }

    @Override
    public boolean supportsReturnType(MethodParameter type) {
        return Promise.class.isAssignableFrom(type.getParameterType());
    }

    @Override
    public boolean isAsyncReturnValue(@Nullable Object value, MethodParameter type) {
        return value instanceof Promise;
    }

    @Override
    public void handleReturnValue(
            @Nullable Object value, MethodParameter type, ModelAndViewContainer model, NativeWebRequest request)
            throws Exception {
        if (!(value instanceof Promise<?> promise)) {
            model.setRequestHandled(true);
            return;
        }
        // The future makes the request one consumer, so its end does not cancel a promise that others wait for.
        CompletableFuture<?> outcome = promise.toCompletableFuture();
        DeferredResult<Object> response = new DeferredResult<>();
        response.onCompletion(() -> outcome.cancel(false)); // also after a timeout or a network error
        try {
            WebAsyncUtils.getAsyncManager(request).startDeferredResultProcessing(response, model);
        } catch (Exception refused) {
            outcome.cancel(false);
            throw refused;
        }
        var unused = outcome.whenComplete((body, error) -> {
            if (error == null) {
                response.setResult(body);
            } else if (!response.setErrorResult(error) && !outcome.isCancelled()) {
                LOG.error("The promise of " + type.getExecutable() + " failed after its request had ended", error);
            }
        });
    }
}
