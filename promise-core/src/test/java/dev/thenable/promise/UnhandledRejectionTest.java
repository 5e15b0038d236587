package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class UnhandledRejectionTest extends PromiseFixture {
    private List<Throwable> causesReportedByClose() {
        test.loop().close();
        List<Throwable> reports = test.takeReports();
        assertThat(reports).allMatch(UnhandledRejectionException.class::isInstance);
        return reports.stream().map(Throwable::getCause).toList();
    }

    @Test
    void e3_aRejectionIsReportedOnceAfterOneRealSecondWhichIsNoTimer() throws Exception {
        long virtualStart = nowMillis();
        long realStart = System.nanoTime();
        test.run(() -> Promise.reject(boom));
        assertThat(test.loop().stats().timers()).isZero();

        assertThat(test.takeReport())
                .isInstanceOf(UnhandledRejectionException.class)
                .cause()
                .isSameAs(boom);
        assertThat(Duration.ofNanos(System.nanoTime() - realStart)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
        assertThat(nowMillis()).isEqualTo(virtualStart);
        assertThat(causesReportedByClose()).isEmpty();
    }

    @Test
    void e3_onlyTheOpenEndOfAChainIsReported() throws Exception {
        test.run(() -> {
            Promise<Object> source = Promise.reject(boom);
            source.catchAccept(log::add);
            source.map(value -> value).tapError(log::add).andFinally(() -> {});
        });
        assertThat(causesReportedByClose()).containsExactly(boom);
    }

    @Test
    void e3_aRejectionIsReportedToTheLoopItWasMadeOnOrFor() throws Exception {
        test.call(Promise::resolver).reject(boom);
        async(test.loop(), () -> throwBoom());
        Promise.startOn(test.loop(), this::throwBoom);
        assertThat(causesReportedByClose()).containsExactly(boom, boom, boom);
    }

    @Test
    void e3_lookingAtTheErrorDoesNotHandleIt() throws Exception {
        assertThat(test.call(() -> Promise.reject(boom).state())).isEqualTo(Promise.State.REJECTED);
        assertThat(causesReportedByClose()).containsExactly(boom);
    }

    @Test
    void e3_aFailureAwaitedAfterSlowerWorkIsNotReported() {
        inBody(() -> {
            Promise<String> slow = after(60_000, "a");
            Promise<String> failing = failAfter(1, boom);
            await(slow);
            assertThat(errorOf(failing)).isSameAs(boom);
        });
        assertThat(causesReportedByClose()).isEmpty();
    }

    @Test
    void e3_aCatchAddedAMomentLaterByAPlainThreadIsInTime() throws Exception {
        Promise<String> failed = test.call(() -> Promise.reject(boom));
        test.run(() -> {});
        assertThat(failed.catchError(Throwable::getMessage).join()).isEqualTo("boom");
        assertThat(causesReportedByClose()).isEmpty();
    }

    @Test
    void e3_aCancellationIsNotReported() throws Exception {
        test.run(() -> Promise.reject(new CancellationException()));
        assertThat(causesReportedByClose()).isEmpty();
    }
}
