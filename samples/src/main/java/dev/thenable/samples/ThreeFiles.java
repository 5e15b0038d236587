package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** File A holds the name of B, B the name of C, and C a message. Three ways to reach it; none blocks the loop. */
@Threadless
final class ThreeFiles {
    private final Path dir;

    ThreeFiles(Path dir) {
        this.dir = dir;
    }

    /** Each step nests inside the last, and each must remember to pass its error on. */
    void withCallbacks(Consumer<Throwable> onError, Consumer<String> onMessage) {
        readFile("a.txt", onError, nameOfB -> {
            readFile(nameOfB, onError, nameOfC -> {
                readFile(nameOfC, onError, message -> {
                    onMessage.accept(message);
                });
            });
        });
    }

    /** The steps line up, and an error in any of them skips the rest. */
    Promise<String> withThen() {
        return readA().then(this::readB).then(this::readC);
    }

    /** Plain Java, where an error is a plain exception. The loop runs other code during each await. */
    Promise<String> withAwait() {
        return async(() -> {
            String nameOfB = await(readA());
            String nameOfC = await(readB(nameOfB));
            return await(readC(nameOfC));
        });
    }

    private Promise<String> readA() {
        return read("a.txt");
    }

    private Promise<String> readB(String name) {
        return read(name);
    }

    private Promise<String> readC(String name) {
        return read(name);
    }

    private Promise<String> read(String name) {
        return AsyncFiles.readString(dir.resolve(name));
    }

    /** The same read, as a callback API would offer it. */
    private void readFile(String name, Consumer<Throwable> onError, Consumer<String> onText) {
        read(name).thenAccept(onText::accept).catchAccept(onError::accept);
    }

    static Promise<@Nullable Void> show(PrintWriter out) {
        return async(() -> {
            Path dir = await(Promise.blocking(() -> Files.createTempDirectory("thenable-tour")));
            try {
                await(Promise.gather(
                        AsyncFiles.writeString(dir.resolve("a.txt"), "b.txt"),
                        AsyncFiles.writeString(dir.resolve("b.txt"), "c.txt"),
                        AsyncFiles.writeString(dir.resolve("c.txt"), "Hello from the third file")));
                var files = new ThreeFiles(dir);

                // Promise.create turns any callback API into a promise.
                Promise<String> called = Promise.create(result -> files.withCallbacks(result::reject, result::resolve));
                out.println("   callbacks  " + await(called));
                out.println("   then       " + await(files.withThen()));
                out.println("   await      " + await(files.withAwait()));
            } finally {
                await(Promise.blocking(() -> {
                    for (String name : new String[] {"a.txt", "b.txt", "c.txt"}) {
                        Files.deleteIfExists(dir.resolve(name));
                    }
                    Files.delete(dir);
                }));
            }
        });
    }
}
