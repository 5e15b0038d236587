package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SubmissionPublisher;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the TCK does not ask. */
class FlowTest extends StreamFixture {
    @Test
    void readsAPublisherOnAnotherThread() {
        var publisher = new SubmissionPublisher<Integer>();
        var items = async(test.loop(), () -> await(AsyncStream.from(publisher).toList()));
        eventually().until(publisher::hasSubscribers);
        IntStream.range(0, 2_000).forEach(publisher::submit);
        publisher.close();
        assertThat(items.join()).isEqualTo(IntStream.range(0, 2_000).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void demandAndReleaseCrossBothBridges(int count) {
        inBody(() -> {
            assertThat(await(AsyncStream.from(numbers(9, 1).toPublisher())
                            .take(count)
                            .toList()))
                    .hasSize(count);
            await(Promise.sleep(ofMillis(10)));
            assertThat(pulls).isEqualTo(count);
            assertReleased();
        });
    }

    @Test
    void errorsCrossBothBridgesAndANullItemIsOne() {
        inBody(() -> {
            var failing = AsyncStream.<Integer>pull(() -> Promise.reject(boom), this::slowClose);
            assertThat(errorOf(AsyncStream.from(failing.toPublisher()).toList()))
                    .isSameAs(boom);
            assertReleased();
            var withNull = AsyncStream.from(Arrays.asList(1, null)).toPublisher();
            assertThat(errorOf(AsyncStream.from(withNull).toList())).hasMessageContaining("null item");
        });
    }

    @Test
    void e4_aSubscriberThatThrowsIsReportedAndReleasesTheSource() throws Exception {
        var thrown = new IllegalStateException("from onNext");
        inBody(() -> numbers(9, 0).toPublisher().subscribe(new Flow.Subscriber<Integer>() {
            @Override
            public void onSubscribe(Flow.Subscription subscription) {
                subscription.request(5);
            }

            @Override
            public void onNext(Integer item) {
                throw thrown;
            }

            @Override
            public void onError(Throwable error) {
                log.add(error);
            }

            @Override
            public void onComplete() {
                log.add("complete");
            }
        }));
        assertThat(test.takeReport()).isSameAs(thrown);
        assertThat(log).isEmpty();
        assertReleased();
    }

    @Test
    void aSubscriberToAClosedLoopsPublisherGetsTheRefusal() throws Exception {
        EventLoop closed = test.newLoop(EventLoop.builder());
        Flow.Publisher<Integer> publisher =
                async(closed, () -> AsyncStream.from(List.of(1)).toPublisher()).join();
        closed.close();
        inBody(() -> assertThat(errorOf(AsyncStream.from(publisher).toList()))
                .isInstanceOf(RejectedExecutionException.class));
    }
}
