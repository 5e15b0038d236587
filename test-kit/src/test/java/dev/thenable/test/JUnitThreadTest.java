package dev.thenable.test;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

@ExtendWith(JUnitThreadTest.Transactions.class)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SAME_THREAD)
class JUnitThreadTest {
    private static final ThreadLocal<StringBuilder> TRANSACTION = new ThreadLocal<>();

    @RegisterExtension
    final ThenableExtension extension = Extensions.patient();

    static class Transactions implements BeforeEachCallback, AfterEachCallback {
        @Override
        public void beforeEach(ExtensionContext context) {
            TRANSACTION.set(new StringBuilder("begin"));
        }

        @Override
        public void afterEach(ExtensionContext context) {
            assertThat(TRANSACTION.get()).hasToString("begin, set up, test, tear down");
            assertThat(Thread.currentThread().isInterrupted()).isFalse();
            assertThat(TestBody.currentThread()).isNull();
            TRANSACTION.remove();
        }
    }

    @BeforeEach
    void setUp() {
        TRANSACTION.get().append(", set up");
    }

    @AfterEach
    void tearDown() {
        TRANSACTION.get().append(", tear down");
    }

    @Test
    void k2_anotherExtensionsThreadLocalHoldsAcrossWaits(TestLoop time) throws Exception {
        Promise<Integer> late = async(() -> {
            await(Promise.sleep(ofHours(1)));
            return await(Promise.blocking(() -> 7));
        });
        time.advance(ofHours(1));

        assertThat(await(late)).isEqualTo(7);
        assertThat(time.loop().inLoop()).isTrue();
        TRANSACTION.get().append(", test");
    }

    @Test
    void anInterruptThatATestLeavesGoesNoFurther() {
        TRANSACTION.get().append(", test");
        Thread.currentThread().interrupt();
    }
}
