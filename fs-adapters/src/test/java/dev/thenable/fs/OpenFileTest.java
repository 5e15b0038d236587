package dev.thenable.fs;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpenFileTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private Path path;
    private AsyncFile file;

    @BeforeEach
    void open(@TempDir Path dir) throws IOException {
        path = Files.writeString(dir.resolve("file"), "0123456789");
        file = AsyncFiles.open(path, READ, WRITE).join();
    }

    @AfterEach
    void close() {
        file.close().join();
    }

    @Test
    void readFillsTheBufferOrReachesTheEnd() {
        ByteBuffer buffer = ByteBuffer.allocate(8).put((byte) '>').limit(4);

        assertThat(file.read(buffer, 2).join()).isEqualTo(3);
        assertThat(file.read(buffer, 2).join()).isZero();
        assertThat(file.read(buffer.limit(8), 8).join()).isEqualTo(2);
        assertThat(file.read(buffer, 10).join()).isEqualTo(-1);
        assertThat(UTF_8.decode(buffer.flip()).toString()).isEqualTo(">23489");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void transferThatTakesManyStepsIsCompleted(boolean direct) {
        byte[] bytes = new byte[5 * Slices.MAX_BYTES + 7];
        new Random(1).nextBytes(bytes);
        ByteBuffer buffer = direct ? ByteBuffer.allocateDirect(bytes.length) : ByteBuffer.allocate(bytes.length);

        file.write(buffer.put(bytes).flip(), 3).join();
        assertThat(buffer.remaining()).isZero();
        buffer.clear().put(new byte[bytes.length]).clear();

        assertThat(file.read(buffer, 3).join()).isEqualTo(bytes.length);
        assertThat(buffer.flip()).isEqualTo(ByteBuffer.wrap(bytes));
    }

    @Test
    void truncateOnlyShrinks() {
        file.truncate(4)
                .then(cut -> file.truncate(100))
                .then(cut -> file.force(true))
                .join();

        assertThat(file.size().join()).isEqualTo(4);
        assertThat(path).hasContent("0123");
    }

    @Test
    void c3_cancellingOneReadLeavesTheOthersAlone() {
        for (int round = 0; round < 500; round++) {
            Promise<Integer> doomed = file.read(ByteBuffer.allocate(10), 0);
            Promise<Integer> other = file.read(ByteBuffer.allocate(10), 0);
            doomed.cancel();

            assertThat(other.join()).isEqualTo(10);
            assertThat(file.read(ByteBuffer.allocate(10), 0).join()).isEqualTo(10);
        }
    }

    @Test
    void closeWaitsForPendingCallsAndRefusesLaterOnes() throws Exception {
        var busy = BusyFileThreads.occupyAll();
        Promise<?> write = file.write(ByteBuffer.allocate(16 << 20), 0);
        file.size().cancel();
        Promise<?> closed = file.close();
        Promise<?> late = file.size();
        busy.release();

        closed.join();

        assertThat(write.state()).isEqualTo(Promise.State.FULFILLED);
        assertThat(path).hasSize(16 << 20);
        assertThat(assertRejects(ClosedChannelException.class, late)).hasMessageContaining(path.toString());
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void cancelledCloseStillCloses() throws Exception {
        assertThat(descriptors()).isOne();
        var busy = BusyFileThreads.occupyAll();
        file.close().cancel();
        busy.release();

        awaitDescriptors(0);
    }

    @Test
    void c3_openThatIsCancelledWhileQueuedCreatesNothing() throws Exception {
        Path fresh = path.resolveSibling("fresh");
        var busy = BusyFileThreads.occupyAll();
        AsyncFiles.open(fresh, CREATE, WRITE).map(opened -> opened).cancel();
        busy.release();

        BusyFileThreads.occupyAll().release(); // so all earlier work has returned

        assertThat(fresh).doesNotExist();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void c5_fileThatOpensAsItsTimeoutFiresIsDeliveredOrClosed() {
        var random = new Random(10);
        for (int batch = 0; batch < 10; batch++) {
            Promise.startOn(
                            test.loop(),
                            () -> Promise.mapConcurrent(
                                    Collections.nCopies(1_000, path),
                                    4,
                                    each -> AsyncFiles.open(each)
                                            .timeout(ofNanos(random.nextInt(200_000)))
                                            .then(opened -> opened.size().finallyThen(opened::close))
                                            .catchError(TimeoutException.class, late -> 10L)))
                    .join();

            awaitDescriptors(1);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void c5_fileThatOpenedBeforeTheCancelIsClosed() throws Exception {
        test.run(() -> {
            Promise<AsyncFile> opening = AsyncFiles.open(path);
            awaitDescriptors(2);
            assertThat(opening.cancel()).isTrue();
        });

        awaitDescriptors(1);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void fullDiskRejectsWithThePath() {
        assertThat(assertRejects(
                        FileSystemException.class,
                        Promise.using(
                                AsyncFiles.open(Path.of("/dev/full"), WRITE),
                                full -> full.write(ByteBuffer.allocate(1), 0),
                                AsyncFile::close)))
                .hasMessageContaining("/dev/full");
    }

    @Test
    void directoryRejectsWithItsName() {
        Path dir = path.getParent();

        assertThat(assertRejects(
                        FileSystemException.class,
                        Promise.using(
                                AsyncFiles.open(dir),
                                opened -> opened.read(ByteBuffer.allocate(1), 0),
                                AsyncFile::close)))
                .hasMessageContaining(dir.toString());
    }

    @Test
    void wrongModeNamesTheFileAndTheOption() {
        assertThat(assertRejects(
                        NonWritableChannelException.class,
                        Promise.using(AsyncFiles.open(path), opened -> opened.truncate(0), AsyncFile::close)))
                .hasMessageContainingAll(path.toString(), "WRITE");
        assertThat(assertRejects(
                        NonReadableChannelException.class,
                        Promise.using(
                                AsyncFiles.open(path, WRITE),
                                opened -> opened.read(ByteBuffer.allocate(1), 0),
                                AsyncFile::close)))
                .hasMessageContainingAll(path.toString(), "READ");
    }

    @Test
    void e6_badArgumentsThrowAtTheCall() {
        assertThatIllegalArgumentException().isThrownBy(() -> AsyncFiles.open(path, APPEND));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> file.read(ByteBuffer.allocate(1).asReadOnlyBuffer(), 0));
        assertThatIllegalArgumentException().isThrownBy(() -> file.read(ByteBuffer.allocate(1), -1));
        assertThatIllegalArgumentException().isThrownBy(() -> file.write(ByteBuffer.allocate(1), -1));
        assertThatIllegalArgumentException().isThrownBy(() -> file.truncate(-1));
        assertThatNullPointerException().isThrownBy(() -> file.write(null, 0));
    }

    private void awaitDescriptors(long count) {
        eventually().until(() -> descriptors() == count);
    }

    /** How often this process has the file open. */
    private long descriptors() throws IOException {
        try (Stream<Path> all = Files.list(Path.of("/proc/self/fd"))) {
            return all.filter(this::isTheFile).count();
        }
    }

    private boolean isTheFile(Path descriptor) {
        try {
            return Files.isSameFile(descriptor, path);
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
