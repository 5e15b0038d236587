package dev.thenable.promise;

import static dev.thenable.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.LoopExtension;
import io.vavr.concurrent.Future;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A Vavr future calls its listeners through its executor, which may have stopped. */
class VavrImportTest {
    /** Like a pool that was shut down, whose refusals Vavr would print. */
    private static final Executor STOPPED = task -> {};

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final io.vavr.concurrent.Promise<String> source = io.vavr.concurrent.Promise.make(STOPPED);
    private final IOException boom = new IOException("boom");

    @Test
    void e1_aCompletedFutureNeedsNoExecutor() throws Exception {
        var pool = Executors.newSingleThreadExecutor();
        Future<String> done = Future.of(pool, () -> "value").await();
        pool.shutdown();

        assertThat(Promise.from(done).resultNow()).isEqualTo("value");
        assertThat(Promise.from(Future.failed(pool, boom)).settled().join().getCause())
                .isSameAs(boom);
    }

    @Test
    void oneThatCompletesLaterIsNoticedEvenIfTheLoopHasClosed() throws Exception {
        Promise<String> imported = test.call(() -> Promise.from(source.future()));
        test.loop().close();
        source.success("value");

        eventually().until(() -> imported.state() != Promise.State.PENDING);
        assertThat(imported.resultNow()).isEqualTo("value");
    }

    @Test
    void c2_aCallerThatComesAfterAllOthersHaveLeftGetsTheValue() throws Exception {
        test.run(() -> Promise.from(source.future()).cancel());
        test.loop().close();
        Promise<String> imported = Promise.from(source.future());
        source.success("value");

        eventually().until(() -> imported.state() != Promise.State.PENDING);
        assertThat(imported.resultNow()).isEqualTo("value");
    }

    @Test
    void aSecondCallerOfACompletedFutureGetsTheValueAtOnce() {
        Promise<String> first = Promise.from(source.future());
        source.success("value");

        assertThat(Promise.from(source.future()).resultNow()).isEqualTo("value");
        assertThat(first.join()).isEqualTo("value");
    }
}
