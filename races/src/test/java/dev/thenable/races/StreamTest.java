package dev.thenable.races;

import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncStream;
import io.vavr.control.Option;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A stream that another thread closes during a read. */
class StreamTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void s3_aStreamClosedAsItsItemArrivesIsReleasedOnce() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<Option<String>> item = Promise.resolver();
            var releases = new AtomicInteger();
            AsyncStream<String> stream =
                    AsyncStream.pull(item::promise, () -> Promise.resolve(releases.incrementAndGet()));

            var read = stage.startOn(loop, stream::next);
            stage.start(() -> item.resolve(Option.some("item")));
            stream.closeAsync().join();

            assertThat(releases).hasValue(1);
            String end = endOf(read.get());
            assertThat(end).isIn("Some(item)", "None");
            assertThat(endOf(stream.next())).isEqualTo("None");
            assertThat(stage.finish()).isEmpty();
            assertThat(releases).hasValue(1);
            return end;
        });
    }

    @Test
    void c5_anItemThatIsDroppedAsItsStreamClosesGoesBackToItsQueueOnce() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            AsyncQueue<String> queue = AsyncQueue.unbounded();
            assertThat(queue.offer("item")).isTrue();
            AsyncStream<String> stream = AsyncStream.merge(queue.stream());
            Promise<Option<String>> read = stage.startOn(loop, stream::next).get();
            var received = new AtomicInteger();

            stage.start(() -> read.map(item -> received.addAndGet(item.isDefined() ? 1 : 0))
                    .cancel());
            stream.closeAsync().join();

            assertThat(stage.finish()).isEmpty();
            assertThat(received.get() + queue.size()).isOne();
            return received.get();
        });
    }

    @Test
    void s2_anItemOnItsWayToAStreamThatClosesIsReadOrGoesBack() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            AsyncQueue<String> queue = AsyncQueue.unbounded();
            AsyncStream<String> stream = queue.stream();
            Promise<Option<String>> read = stage.startOn(loop, stream::next).get();

            stage.startOn(loop, () -> queue.offer("item")).get();
            stream.closeAsync().join();

            String end = endOf(read);
            assertThat(stage.finish()).isEmpty();
            assertThat(end).isEqualTo(queue.size() == 0 ? "Some(item)" : "None");
            return end;
        });
    }
}
