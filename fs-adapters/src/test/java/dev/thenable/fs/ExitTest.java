package dev.thenable.fs;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.testing.ChildJvm;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of the writes that a program has started when it ends. */
class ExitTest {
    private static final int FILES = 40;

    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"returns", "exits", "run", "runMain"})
    void a5_l5_startedWritesFinish(String ending) throws Exception {
        run(Writer.class, ending);

        assertThat(Directories.list(dir))
                .hasSize(2 * FILES + 1)
                .allSatisfy(file -> assertThat(file).hasContent("new"));
    }

    @Test
    void l5_aWriteThatIsStuckIsGivenUpAndItsTemporaryFileRemoved() throws Exception {
        Path old = Files.writeString(dir.resolve("file"), "old");

        assertThat(run(Stuck.class, "")).contains("entries: 2");

        assertThat(Directories.list(dir)).containsExactly(old);
        assertThat(old).hasContent("old");
    }

    @Test
    void aShutdownHookCanStillWrite() throws Exception {
        run(LastWords.class, "");

        assertThat(Directories.list(dir)).containsExactly(dir.resolve("last"));
    }

    @Test
    void theHookKeepsNoClassLoaderOnceTheWritesHaveEnded() throws Exception {
        assertThat(run(Unloaded.class, "")).contains("unloaded: true");
    }

    private String run(Class<?> main, String argument) throws Exception {
        return ChildJvm.run(main, List.of("-XX:TieredStopAtLevel=1"), ofSeconds(40), dir.toString(), argument);
    }

    static final class Writer {
        public static void main(String[] args) throws Exception {
            Path dir = Path.of(args[0]);
            AsyncFile open = AsyncFiles.open(dir.resolve("open"), CREATE, WRITE).join();
            if (args[1].equals("run")) {
                Async.run(() -> startWrites(dir, open));
            } else if (args[1].equals("runMain")) {
                Async.runMain(() -> startWrites(dir, open));
            } else {
                // The writes are still queued when the exit begins.
                Runtime.getRuntime().addShutdownHook(new Thread(BusyFileThreads.occupyAll()::release));
                startWrites(dir, open);
                if (args[1].equals("exits")) {
                    System.exit(0);
                }
                return;
            }
            Runtime.getRuntime().halt(0); // so that no hook helps
        }

        private static void startWrites(Path dir, AsyncFile open) {
            for (int i = 0; i < FILES; i++) {
                AsyncFiles.writeAtomically(dir.resolve("atomic" + i), "new");
                AsyncFiles.writeString(dir.resolve("plain" + i), "n");
                AsyncFiles.writeString(dir.resolve("plain" + i), "ew", APPEND); // waits its turn
            }
            open.write(ByteBuffer.wrap(new byte[] {'n', 'e', 'w'}), 0);
        }
    }

    static final class Stuck {
        public static void main(String[] args) throws Exception {
            Path file = Path.of(args[0], "file");
            var begun = new CountDownLatch(1);
            FileThreads.write(file, () -> {
                try (var draft = new Draft(file)) {
                    draft.open(Access.OF_NEW_FILE).close();
                    begun.countDown();
                    return new CountDownLatch(1).await(1, TimeUnit.MINUTES);
                }
            });
            begun.await();
            System.out.println("entries: " + Directories.list(file.getParent()).size());
        }
    }

    static final class LastWords {
        public static void main(String[] args) {
            Promise.resolve(1).map(one -> one).join();
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> AsyncFiles.writeAtomically(Path.of(args[0], "last"), "words")
                            .join()));
        }
    }

    /** Loads the hook's class by itself, since the threads of a whole library would keep its loader too. */
    static final class Unloaded {
        public static void main(String[] args) throws Exception {
            WeakReference<ClassLoader> loader = writeOnce();
            for (int round = 0; round < 100 && loader.get() != null; round++) {
                System.gc();
            }
            System.out.println("unloaded: " + (loader.get() == null));
        }

        private static WeakReference<ClassLoader> writeOnce() throws Exception {
            URL[] classes = Stream.of(WritesAtExit.class, EventLoop.class)
                    .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                    .toArray(URL[]::new);
            try (var loader = new URLClassLoader(classes, null)) {
                var counting =
                        loader.loadClass(WritesAtExit.class.getName()).getDeclaredMethod("counting", Executor.class);
                counting.setAccessible(true);
                ((Executor) counting.invoke(null, (Executor) Runnable::run)).execute(() -> {});
                return new WeakReference<>(loader);
            }
        }
    }
}
