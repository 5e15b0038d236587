package dev.thenable.recipes;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HttpClientRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @AutoClose
    final Backend backend = new Backend();

    private final HttpClient client =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    HttpClientRecipeTest() throws IOException {}

    static Promise<String> get(HttpClient client, URI uri) {
        HttpRequest request = HttpRequest.newBuilder(uri).build();
        return Promise.from(client.sendAsync(request, BodyHandlers.ofString())).map(HttpResponse::body);
    }

    @Test
    void t2_theBodyArrivesOnTheLoop() throws Exception {
        Promise<String> page = test.call(() ->
                get(client, backend.uri()).map(body -> body + " " + test.loop().inLoop()));
        backend.awaitRequest();
        backend.reply("hello");
        assertThat(page.join()).isEqualTo("hello true");
    }

    @Test
    void e1_aBadReplyRejectsWithTheClientsOwnError() throws Exception {
        Promise<String> page =
                test.call(() -> get(client, backend.uri()).catchError(IOException.class, error -> "failed"));
        backend.awaitRequest();
        backend.send("not HTTP\r\n\r\n");
        assertThat(page.join()).isEqualTo("failed");
    }

    @Test
    void c3_aTimeoutClosesTheConnection() throws Exception {
        Promise<String> page = test.call(() -> get(client, backend.uri()));
        backend.awaitRequest();
        assertThatThrownBy(() -> await(page.timeout(ofMillis(1)))).isInstanceOf(TimeoutException.class);
        backend.assertClientHangsUp();
    }
}
