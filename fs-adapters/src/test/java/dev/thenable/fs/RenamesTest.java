package dev.thenable.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** With the errors that the JDK gives on Windows for a file that is open elsewhere. */
class RenamesTest {
    private static final Path TARGET = Path.of("target");

    private final IOException denied = new AccessDeniedException("target");
    private final IOException shared = new FileSystemException("target", null, "being used by another process");
    private int attempts;

    @Test
    void refusalThatPassesIsWaitedOut() throws IOException {
        assertThat(Renames.retrying(2, failingWith(denied, shared))).isEqualTo(TARGET);
    }

    @Test
    void refusalThatLastsIsThrown() {
        assertThatThrownBy(() -> Renames.retrying(1, failingWith(denied, shared)))
                .isSameAs(shared);
    }

    @Test
    void otherFailureIsThrownAtOnce() {
        IOException missing = new NoSuchFileException("source");

        assertThatThrownBy(() -> Renames.retrying(5, failingWith(missing))).isSameAs(missing);
    }

    @Test
    void c3_cancelStopsTheAttempts() throws InterruptedException {
        CancelledWork.run(() -> Renames.retrying(5, failingWith(denied, denied)));

        assertThat(attempts).isOne();
    }

    private Renames.Rename failingWith(IOException... errors) {
        var left = List.of(errors).iterator();
        return () -> {
            attempts++;
            if (left.hasNext()) {
                throw left.next();
            }
            return TARGET;
        };
    }
}
