package dev.thenable.compiler.rewrite;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Runs a written program, and lets it show that its bodies have no threads. */
public final class Witness {
    private static final ThreadLocal<Boolean> IS_LOOP_THREAD = ThreadLocal.withInitial(() -> false);

    private Witness() {}

    /** Calls the program in a task of a new loop, and returns the value of its promise. */
    static Object run(Callable<Promise<?>> program) throws Exception {
        try (EventLoop loop = EventLoop.builder().virtualTime().build()) {
            return Promise.<Object>startOn(loop, () -> {
                        IS_LOOP_THREAD.set(true);
                        return program.call();
                    })
                    .toCompletableFuture()
                    .get(30, TimeUnit.SECONDS);
        }
    }

    /** A promise that makes its caller suspend. It fails for a caller that has a thread of its own. */
    public static <T> Promise<T> later(T value) {
        if (!IS_LOOP_THREAD.get()) {
            return Promise.reject(new AssertionError("The body has a thread"));
        }
        return Promise.sleep(Duration.ofMillis(1)).map(unused -> value);
    }

    /** Waits within this call, which only a body with a thread can. */
    public static String waitOnThread(String... words) throws Exception {
        Async.await(Promise.sleep(Duration.ofMillis(1)));
        return "thread" + words.length;
    }

    public static Secret secret(String word) {
        return new Secret(word);
    }

    public static Secret[] secrets(String word) {
        return new Secret[] {new Secret(word)};
    }

    public static String reveal(Secret one, Secret[] many, String end) {
        return one.word + many[0].word + end;
    }

    /** Out of a program's reach, since that is in another package. */
    static final class Secret {
        private final String word;

        private Secret(String word) {
            this.word = word;
        }
    }
}
