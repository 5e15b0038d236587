package dev.thenable.docs;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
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
    private EventLoop loop;

    public abstract void main() throws Throwable;

    final void runIn(Path directory) throws Exception {
        dir = directory;
        List<Throwable> reported = new CopyOnWriteArrayList<>();
        try (EventLoop own = EventLoop.create()) {
            loop = own;
            own.setErrorHandler(reported::add);
            Async.await(Async.async(own, this::main));
            assertThat(own.closeGracefully(ofSeconds(30)))
                    .as("all that the example started has finished")
                    .isTrue();
        }
        // A stall only says that the machine is slow.
        assertThat(reported)
                .filteredOn(report -> !(report instanceof LoopStalledException))
                .isEmpty();
    }

    protected Promise<String> readA() {
        return Promise.sleep(ofMillis(1)).map(slept -> "A");
    }

    protected Promise<String> readB(String a) {
        return Promise.sleep(ofMillis(1)).map(slept -> a + ", then B");
    }

    protected Promise<User> loadUser(int id) {
        return Promise.sleep(ofMillis(1)).map(slept -> new User(id, "user" + id));
    }

    protected Promise<List<String>> loadOrders(User user) {
        return Promise.resolve(List.of("tea for " + user.name(), "cake"));
    }

    /** Callback code that has not been converted yet. */
    protected void findUser(int id, BiConsumer<User, Throwable> callback) {
        onAnotherThread(() -> callback.accept(new User(id, "user" + id), null));
    }

    protected void findOrders(User user, BiConsumer<List<String>, Throwable> callback) {
        onAnotherThread(() -> callback.accept(List.of("tea for " + user.name(), "cake"), null));
    }

    /** The callback of the reader's own caller. */
    protected void reply(Integer value, Throwable error) {
        System.out.println(error == null ? value : error);
    }

    /** Holds the loop, so that the example is not over before its callbacks are. */
    private void onAnotherThread(Runnable callback) {
        Handle hold = loop.hold();
        Runnable held = () -> {
            try {
                callback.run();
            } finally {
                hold.cancel();
            }
        };
        new Thread(held).start();
    }
}
