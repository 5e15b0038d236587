package dev.thenable.trace;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thenable.promise.Promise;
import dev.thenable.testing.ChildJvm;
import java.util.Arrays;
import java.util.List;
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
            return Promise.blocking(() -> "not a number");
        }

        static Promise<Integer> parse(Promise<String> text) {
            return text.map(Integer::parseInt);
        }

        public static void main(String[] args) {
            Promise<Integer> chain = parse(load());
            for (int i = 0; i < 1000; i++) {
                chain = chain.map(n -> n + 1);
            }
            for (Throwable places : catchThrowable(chain::join).getSuppressed()) {
                System.out.println(Arrays.stream(places.getStackTrace())
                        .map(StackTraceElement::getMethodName)
                        .toList());
            }
        }
    }
}
