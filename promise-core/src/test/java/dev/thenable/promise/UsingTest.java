package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

@Threadless
class UsingTest extends CancellationFixture {
    private Promise<Void> release(String resource) {
        return slowly(resource + " released");
    }

    @Test
    void c5_theResultWaitsForTheRelease() {
        inBody(() -> {
            assertThat(await(Promise.<String, String>using(after(5, "conn"), conn -> after(5, "row"), this::release)))
                    .isEqualTo("row");
            assertThat(log).containsExactly("conn released");
        });
    }

    @Test
    void c5_anAutoCloseableIsClosedAfterAValueAThrowAndACancel() {
        inBody(() -> {
            Promise<AutoCloseable> resource = Promise.resolve(() -> log.add("closed"));
            await(Promise.using(resource, open -> slowly("used")));
            assertThat(errorOf(Promise.using(resource, open -> throwBoom()))).isSameAs(boom);
            errorOf(Promise.using(resource, open -> endless("use")).timeout(ofMillis(5)));
            assertThat(log).containsExactly("used", "closed", "closed", "use stopped", "closed");
        });
    }

    @Test
    void c5_aFailedAcquireIsNeitherUsedNorReleased() {
        inBody(() -> {
            assertThat(errorOf(Promise.<String, Void>using(failAfter(5, boom), this::slowly, this::release)))
                    .isSameAs(boom);
            await(sleep(50));
            assertThat(log).isEmpty();
        });
    }

    @Test
    void c5_whatAcquireYieldsAfterACancelIsReleasedUnused() {
        inBody(() -> {
            Promise.using(after(5, "conn"), this::slowly, this::release).cancel();
            await(sleep(50));
            assertThat(log).containsExactly("conn released");
        });
    }

    @Test
    void c5_theUsesErrorWinsAndKeepsTheReleases() {
        inBody(() -> {
            IOException closing = new IOException("closing");
            assertThat(errorOf(
                            Promise.using(after(1, "conn"), conn -> failAfter(1, boom), conn -> failAfter(1, closing))))
                    .isSameAs(boom);
            assertThat(boom.getSuppressed()).containsExactly(closing);
            assertThat(errorOf(Promise.using(after(1, "conn"), conn -> sleep(1), conn -> failAfter(1, closing))))
                    .isSameAs(closing);
        });
    }

    @Test
    void c4_nestedResourcesAreReleasedInnermostFirst() {
        inBody(() -> {
            errorOf(Promise.using(
                            after(1, "outer"),
                            outer -> Promise.using(after(1, "inner"), inner -> sleep(99), this::release),
                            outer -> Promise.resolve(log.add("outer released")))
                    .timeout(ofMillis(5)));
            await(sleep(50));
            assertThat(log).containsExactly("inner released", "outer released");
        });
    }

    @Test
    void c4_aTimeoutIsOnTimeAndTheReleaseWaitsForBlockingWork() throws Exception {
        Stubborn work = new Stubborn();
        Resolver<Boolean> releasedAfterReturn = Promise.resolver();
        async(test.newLoop(EventLoop.builder()), () -> {
                    Promise<String> using = Promise.using(
                            Promise.resolve("conn"),
                            conn -> Promise.blockingInterruptibly(work),
                            conn -> Promise.resolve(releasedAfterReturn.resolve(work.returned)));
                    await(work.started.promise());
                    assertThat(await(using.timeout(ofMillis(1))
                                    .<Object>map(value -> value)
                                    .catchError(error -> error)))
                            .isInstanceOf(TimeoutException.class);
                    await(work.interrupted.promise());
                    work.letGo.release();
                    assertThat(await(releasedAfterReturn.promise())).isTrue();
                })
                .join();
    }
}
