package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

@Threadless
class CleanupAtCloseTest extends PromiseFixture {
    private Promise<?> slowCleanup(String name) {
        return Promise.gather(after(20, 0).timeout(ofSeconds(1)), async(() -> await(after(20, 0))))
                .then(both -> after(1, 0))
                .tap(done -> log.add(name));
    }

    @Test
    void c4_l1_closingSparesCleanupThatIsUnderWayAndNothingElse() {
        List<Promise<?>> others = new ArrayList<>();
        inBody(() -> {
            others.add(Promise.sleep(ofMillis(10)));
            others.add(async(() -> await(Promise.sleep(ofMillis(10)))));
            others.add(after(10, 0).timeout(ofMillis(5)));
            others.add(Promise.resolver().promise().timeout(ofMillis(5)).map(value -> value));
            Promise<?> body = async(() -> {
                try {
                    await(Promise.sleep(ofHours(1)));
                } finally {
                    await(slowCleanup("finally"));
                }
            });
            Promise<?> chain = Promise.sleep(ofHours(1)).finallyThen(() -> slowCleanup("finallyThen"));
            Promise<?> resource =
                    Promise.using(Promise.resolve(1), one -> Promise.sleep(ofHours(1)), one -> slowCleanup("release"));
            errorOf(Promise.gather(List.of(body, chain, resource)).timeout(ofMillis(1)));
            test.loop().close();
        });
        test.loop().close();

        assertThat(log).containsExactlyInAnyOrder("finally", "finallyThen", "release");
        assertThat(others).allMatch(other -> other.state() == Promise.State.CANCELLED);
    }
}
