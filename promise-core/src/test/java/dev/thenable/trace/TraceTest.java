package dev.thenable.trace;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.promise.Promise;
import dev.thenable.testing.ChildJvm;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Outside the library's packages, whose frames a trace leaves out. */
class TraceTest {
    @Test
    void theErrorGetsOneAttachmentWithEveryPlaceOfItsChain() throws Exception {
        assertThat(ChildJvm.run(Failing.class, List.of("-Dthenable.trace=true"), ofSeconds(30))
                        .lines())
                .containsExactly("[load, parse, main]");
    }

    @Test
    void withoutTheFlagTheErrorIsUntouched() throws Exception {
        assertThat(ChildJvm.run(Failing.class, List.of(), ofSeconds(30))).isEmpty();
    }

    static final class Failing {
        static Promise<String> load() {
            Thread main = Thread.currentThread();
            return Promise.blocking(() -> {
                // Or the error might go a second without a consumer, and its report be printed (E3).
                while (main.getState() != Thread.State.WAITING) {
                    LockSupport.parkNanos(1_000_000);
                }
                return "not a number";
            });
        }

        static Promise<Integer> parse(Promise<String> text) {
            return text.map(Integer::parseInt);
        }

        /** Without AssertJ, which a new JVM is slow to load. */
        static Throwable errorOf(Promise<?> promise) {
            try {
                throw new AssertionError("it gave " + promise.join());
            } catch (NumberFormatException expected) {
                return expected;
            }
        }

        public static void main(String[] args) {
            EventLoop.shared().setErrorHandler(report -> {
                if (!(report instanceof LoopStalledException)) { // a new JVM may be that slow
                    System.out.println(report);
                }
            });
            Promise<Integer> chain = parse(load());
            for (int i = 0; i < 1000; i++) {
                chain = chain.map(n -> n + 1);
            }
            for (Throwable places : errorOf(chain).getSuppressed()) {
                System.out.println(Arrays.stream(places.getStackTrace())
                        .map(StackTraceElement::getMethodName)
                        .toList());
            }
        }
    }
}
