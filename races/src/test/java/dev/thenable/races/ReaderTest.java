package dev.thenable.races;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.io.AsyncReader;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import io.vavr.control.Option;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A read of an {@code InputStream}, which has a thread of its own, against cancelling and closing. */
class ReaderTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void n1_aLineThatArrivesAsItsReadIsCancelledGoesToTheNext() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            var in = new TwoLines();
            AsyncReader reader = AsyncReader.of(in);
            Promise<Option<String>> read = stage.startOn(loop, reader::readLine).get();

            in.reading.await();
            boolean cancelled = read.cancel();

            assertThat(endOf(read)).isEqualTo(cancelled ? CANCELLED : "Some(one)");
            assertThat(endOf(reader.readLine())).isEqualTo(cancelled ? "Some(one)" : "Some(two)");
            return read.state();
        });
    }

    @Test
    void c5_aLineOnItsWayToABodyThatIsCancelledIsReceivedOrReadAgain() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            var in = new TwoLines();
            AsyncReader reader = AsyncReader.of(in);
            List<String> lines = new CopyOnWriteArrayList<>();
            Promise<?> body = async(loop, () -> {
                lines.add(await(reader.readLine().named("first")).get());
            });
            Promise<?> ended = body.andFinally(() -> {}).settled();

            in.reading.await();
            body.cancel();
            ended.join();
            int received = lines.size();

            assertThat(endOf(stage.startOn(loop, reader::readLine).get()))
                    .isEqualTo(received == 0 ? "Some(one)" : "Some(two)");
            return received;
        });
    }

    @Test
    void n1_aReaderClosedAsItReadsEndsTheReadAndClosesItsStreamOnce() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            var in = new TwoLines();
            AsyncReader reader = AsyncReader.of(in);

            var read = stage.startOn(loop, reader::readLine);
            stage.start(() -> {
                reader.close();
                return true;
            });

            String end = endOf(read.get());
            assertThat(end).isIn("Some(one)", "Closed", "ClosedMeanwhile");
            assertThat(stage.finish()).isEmpty();
            assertThat(in.closes).hasValue(1);
            return end;
        });
    }

    private static final class TwoLines extends ByteArrayInputStream {
        final CountDownLatch reading = new CountDownLatch(1);
        final AtomicInteger closes = new AtomicInteger();

        TwoLines() {
            super("one\ntwo\n".getBytes(UTF_8));
        }

        @Override
        public synchronized int read(byte[] into, int offset, int length) {
            reading.countDown();
            return super.read(into, offset, length);
        }

        @Override
        public void close() {
            closes.incrementAndGet();
        }
    }
}
