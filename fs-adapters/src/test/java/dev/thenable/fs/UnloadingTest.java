package dev.thenable.fs;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.testing.ChildJvm;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** In a server the library outlives the applications that use it, so its threads must keep none of them loaded. */
class UnloadingTest {
    @Test
    void theFirstApplicationToUseEachSharedThreadCanBeUnloaded() throws Exception {
        assertThat(ChildJvm.run(Server.class, List.of("-XX:TieredStopAtLevel=1"), ofSeconds(30))
                        .lines())
                .contains("still loaded: []");
    }

    /** Loaded anew for each use, by a loader of its own. */
    public static final class Application implements Function<String, Object> {
        @Override
        public Object apply(String use) {
            return switch (use) {
                case "shared loop" ->
                    Promise.sleep(ofMillis(1)).map(slept -> use).join();
                case "body" -> async(() -> await(Promise.resolve(use))).join();
                case "blocking" -> Promise.blocking(() -> use).join();
                case "compute" -> Promise.compute(() -> use).join();
                default -> AsyncFiles.exists(Path.of(".")).join();
            };
        }
    }

    static final class Server {
        private static final String APPLICATION = "dev.thenable.fs.UnloadingTest$Application";

        public static void main(String[] args) throws Exception {
            Map<String, WeakReference<ClassLoader>> loaders = new TreeMap<>();
            for (String use : List.of("shared loop", "body", "blocking", "compute", "files")) {
                loaders.put(use, deploy(use));
            }
            long deadline = System.nanoTime() + SECONDS.toNanos(3);
            // Idle threads end after five seconds, which would hide a leak. The rounds are for a JVM that was paused.
            for (int round = 0; !loaders.isEmpty() && (round < 50 || System.nanoTime() - deadline < 0); round++) {
                System.gc();
                loaders.values().removeIf(loader -> loader.get() == null);
            }
            System.out.println("still loaded: " + loaders.keySet());
        }

        @SuppressWarnings("unchecked")
        private static WeakReference<ClassLoader> deploy(String use) throws Exception {
            var loader = new ApplicationLoader();
            var application =
                    (Function<String, Object>) loader.define().getConstructor().newInstance();
            Thread.currentThread().setContextClassLoader(loader);
            System.out.println(use + " gave " + application.apply(use));
            Thread.currentThread().setContextClassLoader(loader.getParent());
            return new WeakReference<>(loader);
        }

        private static final class ApplicationLoader extends ClassLoader {
            Class<?> define() throws IOException {
                try (InputStream file = getResourceAsStream(APPLICATION.replace('.', '/') + ".class")) {
                    byte[] code = file.readAllBytes();
                    // As in a server, the application's protection domain refers to its loader.
                    return defineClass(APPLICATION, code, 0, code.length);
                }
            }
        }
    }
}
