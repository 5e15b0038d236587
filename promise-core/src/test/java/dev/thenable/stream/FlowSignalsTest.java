package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SubmissionPublisher;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The last signal across each bridge, and the release that goes with it. */
class FlowSignalsTest extends StreamFixture {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    @Test
    void anEmptyStreamCompletesItsSubscriber() {
        assertThat(signalsOf(numbers(0, 0), 1)).containsExactly("subscribed", "complete");
        assertReleased();
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1})
    void aRequestForLessThanOneItemIsAnErrorAndReleasesTheSource(long count) {
        assertThat(signalsOf(numbers(9, 0), count)).containsExactly("subscribed", IllegalArgumentException.class);
        assertThat(pulls).isZero();
        assertReleased();
    }

    @Test
    void s1_anItemThatWasNotRequestedFailsTheStreamAfterThoseThatWere() {
        Flow.Publisher<Integer> tooEager = subscriber -> subscriber.onSubscribe(new Flow.Subscription() {
            @Override
            public void request(long count) {
                for (int item = 1; item <= count + 1; item++) {
                    subscriber.onNext(item);
                }
            }

            @Override
            public void cancel() {
                log.add("cancelled");
            }
        });

        inBody(() -> assertThat(errorOf(AsyncStream.from(tooEager, 2).take(3).forEach(log::add)))
                .hasMessageContaining("not requested"));

        assertThat(log).containsExactly(1, 2, "cancelled");
    }

    @Test
    void aSecondSubscriberIsRefusedAndTheFirstIsServed() {
        var second = new Recorder(1);
        var first = new Recorder(2);
        inBody(() -> {
            Flow.Publisher<Integer> publisher = numbers(1, 0).toPublisher();
            publisher.subscribe(first);
            publisher.subscribe(second);
        });

        assertThat(first.signalsToTheEnd()).containsExactly("subscribed", 1, "complete");
        assertThat(second.signalsToTheEnd()).containsExactly("subscribed", IllegalStateException.class);
    }

    @Test
    void aPublisherWhoseLoopHasClosedRefusesItsSubscriberAndReleasesTheSource() {
        var released = new CompletableFuture<Boolean>();
        EventLoop old = test.newLoop(EventLoop.builder());
        Stream<Integer> source = Stream.of(1).onClose(() -> released.complete(true));
        Flow.Publisher<Integer> publisher =
                async(old, () -> AsyncStream.from(source).toPublisher()).join();
        old.close();
        var late = new Recorder(1);

        publisher.subscribe(late);

        assertThat(late.signalsToTheEnd()).containsExactly("subscribed", RejectedExecutionException.class);
        assertThat(released).succeedsWithin(PATIENCE);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, Long.MAX_VALUE})
    void s5_aSubscriberGetsALastSignalWhenTheLoopClosesWhetherOrNotItWantsMore(long request) {
        AsyncQueue<Integer> events = AsyncQueue.unbounded();
        events.offer(1);
        var recorder = new Recorder(request);
        inBody(() -> {
            events.stream().toPublisher().subscribe(recorder);
            await(after(1, true));
        });

        test.loop().close();

        assertThat(recorder.signalsToTheEnd()).hasSize(3).startsWith("subscribed", 1);
        assertThat((Class<?>) recorder.signals.get(2)).isAssignableTo(CancellationException.class);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, Long.MAX_VALUE})
    void s5_aStreamThatIsClosedFailsItsSubscriberInsteadOfCompletingIt(long request) {
        var recorder = new Recorder(request);
        inBody(() -> {
            var stream = numbers(9, 10);
            stream.toPublisher().subscribe(recorder);
            await(after(15, true));
            await(stream.closeAsync());
        });

        assertThat(recorder.signalsToTheEnd()).containsExactly("subscribed", 1, CancellationException.class);
        assertReleased();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 500})
    void s5_aPublisherIsSubscribedWithinTheCallThatFirstReadsOnAnyThread(int merges) {
        var publisher = new SubmissionPublisher<Integer>(Runnable::run, 8);
        AsyncStream<Integer> stream = AsyncStream.from(publisher).map(n -> -n);
        for (int i = 0; i < merges; i++) {
            stream = AsyncStream.merge(stream);
        }
        assertThat(publisher.hasSubscribers()).isFalse();

        Promise<List<Integer>> all = stream.toList();
        List.of(1, 2, 3).forEach(publisher::submit);
        publisher.close();

        assertThat(all.join()).containsExactly(-1, -2, -3);
    }

    private List<Object> signalsOf(AsyncStream<Integer> stream, long request) {
        var recorder = new Recorder(request);
        inBody(() -> stream.toPublisher().subscribe(recorder));
        return recorder.signalsToTheEnd();
    }

    /** Makes one request, and notes an error by its class. */
    private static final class Recorder implements Flow.Subscriber<Integer> {
        private final long request;
        private final List<Object> signals = new ArrayList<>();
        private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

        Recorder(long request) {
            this.request = request;
        }

        List<Object> signalsToTheEnd() {
            assertThat(ended).succeedsWithin(PATIENCE);
            return signals;
        }

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            signals.add("subscribed");
            subscription.request(request);
        }

        @Override
        public void onNext(Integer item) {
            signals.add(item);
        }

        @Override
        public void onError(Throwable error) {
            signals.add(error.getClass());
            ended.complete(true);
        }

        @Override
        public void onComplete() {
            signals.add("complete");
            ended.complete(true);
        }
    }
}
