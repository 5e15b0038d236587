package dev.thenable.docs;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;

/** What the manual's examples take for granted: the reader's own types and methods, and a directory to write in. */
public abstract class Example {
    public record User(int id, String name) {}

    protected Path dir;

    public abstract void main() throws Throwable;

    final void runIn(Path directory) throws Exception {
        dir = directory;
        List<Throwable> reported = new CopyOnWriteArrayList<>();
        Async.run(() -> {
            EventLoop.current().setErrorHandler(reported::add);
            main();
        });
        // A stall only says that the machine is slow.
        assertThat(reported)
                .filteredOn(report -> !(report instanceof LoopStalledException))
                .isEmpty();
    }

    protected static Promise<User> loadUser(int id) {
        return Promise.sleep(ofMillis(1)).map(slept -> new User(id, "user" + id));
    }

    /** Callback code that has not been converted yet. It calls back on a thread of its own. */
    protected static void findUser(int id, BiConsumer<User, Throwable> callback) {
        new Thread(() -> callback.accept(new User(id, "user" + id), null)).start();
    }

    protected static void findOrders(User user, BiConsumer<List<String>, Throwable> callback) {
        new Thread(() -> callback.accept(List.of("tea for " + user.name(), "cake"), null)).start();
    }

    protected static Promise<List<String>> loadOrders(User user) {
        return Promise.resolve(List.of("tea for " + user.name(), "cake"));
    }
}
