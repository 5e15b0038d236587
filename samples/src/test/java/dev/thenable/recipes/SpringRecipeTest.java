package dev.thenable.recipes;

import static org.assertj.core.api.Assertions.assertThat;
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
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpStatus;
import org.springframework.mock.web.MockAsyncContext;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.server.ResponseStatusException;

class SpringRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final Resolver<String> lookup = Promise.resolver();

    @RestController
    record Names(EventLoop loop, IntFunction<Promise<String>> loadName) {
        @GetMapping("/future/{id}")
        CompletableFuture<String> future(@PathVariable("id") int id) {
            return Promise.startOn(loop, () -> loadName.apply(id)).toCompletableFuture();
        }

        @GetMapping("/deferred/{id}")
        DeferredResult<String> deferred(@PathVariable("id") int id) {
            DeferredResult<String> result = new DeferredResult<>(2_000L);
            Promise<Void> work = Promise.startOn(loop, () -> loadName.apply(id))
                    .thenAccept(result::setResult)
                    .catchAccept(result::setErrorResult);
            result.onCompletion(work::cancel); // also after a timeout or a network error
            return result;
        }
    }

    private MockMvc mvc;

    @BeforeEach
    void start() throws Exception {
        test.run(() -> lookup.onCancel(() -> {}));
        mvc = MockMvcBuilders.standaloneSetup(
                        new Names(test.loop(), id -> lookup.promise().map(name -> name + id)))
                .build();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/future/7", "/deferred/7"})
    void theValueIsTheResponse(String path) throws Exception {
        MvcResult started = mvc.perform(get(path)).andReturn();
        lookup.resolve("user");
        mvc.perform(asyncDispatch(started)).andExpect(content().string("user7"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/future/7", "/deferred/7"})
    void e1_springsExceptionHandlingSeesTheError(String path) throws Exception {
        MvcResult started = mvc.perform(get(path)).andReturn();
        lookup.reject(new ResponseStatusException(HttpStatus.NOT_FOUND));
        mvc.perform(asyncDispatch(started)).andExpect(status().isNotFound());
    }

    @Test
    void c2_theDeferredResultsTimeoutCancelsTheWork() throws Exception {
        timeOut("/deferred/7");
        Awaitility.await().until(() -> lookup.promise().state() == Promise.State.CANCELLED);
    }

    @Test
    void theFuturesTimeoutLeavesTheWorkRunning() throws Exception {
        timeOut("/future/7");
        test.run(() -> {});
        assertThat(lookup.resolve("user")).isTrue();
    }

    /** MockMvc has no clock, so this does what the container would. */
    private void timeOut(String path) throws Exception {
        MvcResult started = mvc.perform(get(path)).andReturn();
        test.run(() -> {});
        var context = (MockAsyncContext) started.getRequest().getAsyncContext();
        for (AsyncListener listener : context.getListeners()) {
            listener.onTimeout(new AsyncEvent(context));
        }
        mvc.perform(asyncDispatch(started)).andExpect(status().isServiceUnavailable());
    }
}
