package dev.thenable.loop.internal.channel;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.internal.queue.Mailbox;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.wait.Registry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An interest that outlives its wait would end every select at once, and so spin the loop. */
class ChannelWaitsTest {
    private final ChannelWaits waits =
            new ChannelWaits(new ThisThread(), new Registry(new ThisThread(), () -> {}), null);
    private Pipe pipe;

    @BeforeEach
    void openPipe() throws IOException {
        pipe = Pipe.open();
        pipe.source().configureBlocking(false);
        pipe.sink().configureBlocking(false);
    }

    @AfterEach
    void closePipe() throws IOException {
        waits.closeSelector();
        pipe.sink().close();
        pipe.source().close();
    }

    @Test
    void bytesThatNobodyWaitsForEndOneSelectAndStillReachALaterWait() throws IOException {
        waits.start(pipe.source(), OP_READ, () -> {}).cancel();
        pipe.sink().write(ByteBuffer.allocate(1));

        waits.select(Clock.NEVER);

        assertThat(waits.hasReady()).isFalse();
        assertThat(interestIn(pipe.source())).isZero();
        ChannelWait later = waits.start(pipe.source(), OP_READ, () -> {});
        waits.select(Clock.NEVER);
        assertThat(waits.takeReady()).isSameAs(later);
    }

    @Test
    void theInterestInWritingEndsWithItsWait() throws IOException {
        ChannelWait wait = waits.start(pipe.sink(), OP_WRITE, () -> {});

        waits.select(Clock.NEVER);

        assertThat(waits.takeReady()).isSameAs(wait);
        assertThat(interestIn(pipe.sink())).isZero();
    }

    private int interestIn(SelectableChannel channel) throws IOException {
        return channel.keyFor(waits.openSelector()).interestOps();
    }

    /** The test's thread plays the loop. */
    private static final class ThisThread implements Mailbox {
        @Override
        public boolean inLoop() {
            return true;
        }

        @Override
        public boolean offer(Runnable task) {
            return false;
        }

        @Override
        public boolean offerNewWork(Runnable task) {
            return false;
        }

        @Override
        public void requireOpen() {}

        @Override
        public RejectedExecutionException closedError() {
            return new RejectedExecutionException();
        }
    }
}
