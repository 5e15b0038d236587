package dev.thenable.recipes;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.test.TestLoop;
import dev.thenable.test.ThenableExtension;
import io.vavr.CheckedFunction1;
import java.io.IOException;
import java.net.Proxy;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.EventListener;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(ThenableExtension.class)
class OkHttpRecipeTest {
    @AutoClose
    final Backend backend = new Backend();

    /** OkHttp ends a call once its response has been read or closed. */
    private final CountDownLatch ended = new CountDownLatch(1);

    private final CountDownLatch headersRead = new CountDownLatch(1);

    private final OkHttpClient client = new OkHttpClient.Builder()
            .proxy(Proxy.NO_PROXY)
            .readTimeout(Duration.ZERO)
            .eventListener(new EventListener() {
                @Override
                public void responseHeadersEnd(Call call, Response response) {
                    headersRead.countDown();
                }

                @Override
                public void callEnd(Call call) {
                    ended.countDown();
                }
            })
            .build();

    private final Call call =
            client.newCall(new Request.Builder().url(backend.uri().toString()).build());

    OkHttpRecipeTest() throws IOException {}

    static <T> Promise<T> send(Call call, CheckedFunction1<Response, T> read) {
        return Promise.create(resolver -> {
            resolver.onCancel(call::cancel);
            call.enqueue(new Callback() {
                @Override
                public void onResponse(Call call, Response response) {
                    try (response) {
                        resolver.resolve(read.apply(response));
                    } catch (Throwable error) {
                        resolver.reject(error);
                    }
                }

                @Override
                public void onFailure(Call call, IOException error) {
                    resolver.reject(error);
                }
            });
        });
    }

    static Promise<String> text(Call call) {
        return send(call, response -> response.body().string());
    }

    @AfterEach
    void stopClient() {
        client.dispatcher().executorService().shutdown();
        client.connectionPool().evictAll();
    }

    @Test
    void theBodyArrives() throws Exception {
        Promise<String> page = text(call);
        backend.awaitRequest();
        backend.reply("hello");
        assertThat(page.join()).isEqualTo("hello");
    }

    @Test
    void e1_aBadReplyRejects() throws Exception {
        Promise<String> page = text(call);
        backend.awaitRequest();
        backend.send("not HTTP\r\n\r\n");
        assertRejects(IOException.class, page);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"})
    void c3_aTimeoutClosesTheConnection(String sentSoFar, TestLoop time) throws Exception {
        Promise<String> page = text(call).timeout(ofMillis(1));
        backend.awaitRequest();
        if (!sentSoFar.isEmpty()) {
            backend.send(sentSoFar);
            assertThat(headersRead.await(15, TimeUnit.SECONDS)).isTrue();
        }
        time.advance(ofMillis(1));
        assertRejects(TimeoutException.class, page);
        backend.assertClientHangsUp();
        eventually().until(() -> client.dispatcher().runningCallsCount() == 0);
    }

    @Test
    void c5_aLateResponseIsClosed() throws Exception {
        // It never awaits, so the response overtakes the hook, which waits for the loop.
        Promise<Integer> status = send(call, Response::code);
        backend.awaitRequest();
        status.cancel();
        backend.reply("late");
        assertThat(ended.await(15, TimeUnit.SECONDS)).isTrue();
        assertThat(call.isCanceled()).isFalse();
    }
}
