package dev.thenable.recipes;

import static dev.thenable.testing.Patience.eventually;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.LoopExtension;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.mock.web.MockAsyncContext;
import org.springframework.mock.web.MockServletContext;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.context.support.GenericWebApplicationContext;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.config.annotation.DelegatingWebMvcConfiguration;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

class SpringRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final Resolver<String> lookup = Promise.resolver();

    static class PromiseHandler implements AsyncHandlerMethodReturnValueHandler {
        @Override
        public boolean supportsReturnType(MethodParameter type) {
            return Promise.class.isAssignableFrom(type.getParameterType());
        }

        @Override
        public boolean isAsyncReturnValue(Object value, MethodParameter type) {
            return value instanceof Promise;
        }

        @Override
        public void handleReturnValue(
                Object value, MethodParameter type, ModelAndViewContainer model, NativeWebRequest request)
                throws Exception {
            DeferredResult<Object> result = new DeferredResult<>();
            CompletableFuture<?> future = ((Promise<?>) value).toCompletableFuture();
            var unused = future.handle(
                    (body, error) -> error == null ? result.setResult(body) : result.setErrorResult(error));
            result.onCompletion(() -> future.cancel(true)); // also after a timeout or a network error
            WebAsyncUtils.getAsyncManager(request).startDeferredResultProcessing(result, model);
        }
    }

    @Configuration
    static class Promises implements WebMvcConfigurer {
        @Override
        public void addReturnValueHandlers(List<HandlerMethodReturnValueHandler> handlers) {
            handlers.add(new PromiseHandler());
        }
    }

    @RestController
    record Names(EventLoop loop, IntFunction<Promise<String>> loadName) {
        @GetMapping("/names/{id}")
        Promise<String> name(@PathVariable("id") int id) {
            return Promise.startOn(loop, () -> loadName.apply(id));
        }

        @GetMapping("/entity")
        Promise<ResponseEntity<String>> entity() {
            return Promise.resolve(ResponseEntity.accepted().body("queued"));
        }

        @GetMapping("/void")
        Promise<Void> nothing() {
            return Promise.resolve();
        }
    }

    @AutoClose
    private final GenericWebApplicationContext application = new GenericWebApplicationContext(new MockServletContext());

    private MockMvc mvc;

    @BeforeEach
    void start() throws Exception {
        test.run(() -> lookup.onCancel(() -> {}));
        new AnnotatedBeanDefinitionReader(application).register(DelegatingWebMvcConfiguration.class, Promises.class);
        application.registerBean(
                Names.class, () -> new Names(test.loop(), id -> lookup.promise().map(name -> name + id)));
        application.refresh();
        mvc = MockMvcBuilders.webAppContextSetup(application).build();
    }

    private MvcResult request(String path) throws Exception {
        return mvc.perform(get(path)).andReturn();
    }

    @Test
    void theValueIsTheResponse() throws Exception {
        MvcResult started = request("/names/7");
        lookup.resolve("user");
        mvc.perform(asyncDispatch(started)).andExpect(content().string("user7"));
        mvc.perform(asyncDispatch(request("/entity")))
                .andExpectAll(status().isAccepted(), content().string("queued"));
        mvc.perform(asyncDispatch(request("/void")))
                .andExpectAll(status().isOk(), content().string(""));
    }

    @Test
    void e1_springsExceptionHandlingSeesTheError() throws Exception {
        MvcResult started = request("/names/7");
        lookup.reject(new ResponseStatusException(HttpStatus.NOT_FOUND));
        mvc.perform(asyncDispatch(started)).andExpect(status().isNotFound());
    }

    @Test
    void c2_theRequestsTimeoutCancelsTheWork() throws Exception {
        timeOut("/names/7");
        eventually().until(() -> lookup.promise().state() == Promise.State.CANCELLED);
    }

    /** MockMvc has no clock, so this does what the container would. */
    private void timeOut(String path) throws Exception {
        MvcResult started = request(path);
        test.run(() -> {});
        var context = (MockAsyncContext) started.getRequest().getAsyncContext();
        for (AsyncListener listener : context.getListeners()) {
            listener.onTimeout(new AsyncEvent(context));
        }
        mvc.perform(asyncDispatch(started)).andExpect(status().isServiceUnavailable());
    }
}
