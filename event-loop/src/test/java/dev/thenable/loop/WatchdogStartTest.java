package dev.thenable.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.ChildJvm;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WatchdogStartTest {
    @Test
    void aLoopWhoseWatchdogCannotStartSaysSoAndRunsAndCloses() throws Exception {
        assertThat(ChildJvm.run(Launcher.class, List.of(), Duration.ofSeconds(30)))
                .containsSubsequence("could not start its watchdog", "no room for a watchdog", "ran", "closed: true");
    }

    /** Runs the program on a copy of the library, in which loading a class fails while a watchdog starts. */
    static final class Launcher {
        public static void main(String[] args) throws Exception {
            URL[] path = {locationOf(EventLoop.class), locationOf(Program.class)};
            var loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader()) {
                @Override
                protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    if (Arrays.stream(new Throwable().getStackTrace())
                            .anyMatch(frame -> frame.toString().contains("Watchdog.start("))) {
                        throw new OutOfMemoryError("no room for a watchdog");
                    }
                    return super.loadClass(name, resolve);
                }
            };
            ((Runnable) loader.loadClass(Program.class.getName())
                            .getConstructor()
                            .newInstance())
                    .run();
        }

        private static URL locationOf(Class<?> type) {
            return type.getProtectionDomain().getCodeSource().getLocation();
        }
    }

    public static final class Program implements Runnable {
        @Override
        public void run() {
            EventLoop loop = EventLoop.create();
            System.out.println(CompletableFuture.supplyAsync(() -> "ran", loop).join());
            System.out.println("closed: " + loop.closeGracefully(Duration.ofHours(1)));
        }
    }
}
