package example;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.time.Duration;

@Threadless
public final class Main {
    private Main() {}

    static final class Nested {
        static Promise<Thread> threadOfBody() {
            return async(() -> {
                await(Promise.sleep(Duration.ofMillis(1)));
                return Thread.currentThread();
            });
        }
    }

    public static void main(String[] args) throws Exception {
        Async.run(() -> {
            Word word = Word.of("first");
            boolean shared = await(Nested.threadOfBody()) == Thread.currentThread();
            System.out.println(word.text() + (shared ? " threadless" : " on threads"));
        });
    }
}
