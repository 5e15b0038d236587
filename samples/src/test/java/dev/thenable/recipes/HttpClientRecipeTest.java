package dev.thenable.recipes;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.test.TestLoop;
import dev.thenable.test.ThenableExtension;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ThenableExtension.class)
class HttpClientRecipeTest {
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
    void t2_theBodyArrivesOnTheLoop(TestLoop time) throws Exception {
        Promise<String> page =
                get(client, backend.uri()).map(body -> body + " " + time.loop().inLoop());
        backend.awaitRequest();
        backend.reply("hello");
        assertThat(page.join()).isEqualTo("hello true");
    }

    @Test
    void e1_aBadReplyRejectsWithTheClientsOwnError() throws Exception {
        Promise<String> page = get(client, backend.uri());
        backend.awaitRequest();
        backend.send("not HTTP\r\n\r\n");
        assertRejects(IOException.class, page);
    }

    @Test
    void c3_aTimeoutClosesTheConnection(TestLoop time) throws Exception {
        Promise<String> page = get(client, backend.uri()).timeout(ofMillis(1));
        backend.awaitRequest();
        time.advance(ofMillis(1));
        assertRejects(TimeoutException.class, page);
        backend.assertClientHangsUp();
    }
}
