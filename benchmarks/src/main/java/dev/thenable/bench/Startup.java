package dev.thenable.bench;

import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;

/** An operation is a whole process, which runs one chain on another thread and exits with its result. */
public class Startup extends Row {
    private static final int RESULT = 42;

    @Benchmark
    public void thenable() throws IOException, InterruptedException {
        run(WithPromise.class);
    }

    @Benchmark
    public void completableFuture() throws IOException, InterruptedException {
        run(WithFuture.class);
    }

    private static void run(Class<?> main) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder command = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), main.getName());
        check(RESULT, command.inheritIO().start().waitFor());
    }

    static final class WithPromise {
        private WithPromise() {}

        public static void main(String[] args) {
            System.exit(Promise.resolve(20)
                    .map(n -> n + 1)
                    .then(n -> Promise.resolve(n * 2))
                    .join());
        }
    }

    static final class WithFuture {
        private WithFuture() {}

        public static void main(String[] args) {
            System.exit(CompletableFuture.supplyAsync(() -> 20)
                    .thenApply(n -> n + 1)
                    .thenCompose(n -> CompletableFuture.completedFuture(n * 2))
                    .join());
        }
    }
}
