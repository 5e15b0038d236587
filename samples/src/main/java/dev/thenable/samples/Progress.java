package dev.thenable.samples;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Names skipped files and, on a terminal, shows a bar that a timer on the loop redraws. Use it from one loop. */
final class Progress implements AutoCloseable {
    private static final Duration FRAME = Duration.ofMillis(100);
    private static final int WIDTH = 30;
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean onTerminal;
    private @Nullable Handle timer; // set once the bar is showing
    private int total;
    private int done;
    private int skipped;

    Progress(PrintWriter out, PrintWriter err, boolean onTerminal) {
        this.out = out;
        this.err = err;
        this.onTerminal = onTerminal;
    }

    void start(int files) {
        total = files;
        if (onTerminal && files > 0) {
            timer = EventLoop.current().setInterval(FRAME, this::draw);
            draw();
        }
    }

    void advance() {
        done++;
    }

    void skipped(Path path, String reason) {
        skipped++;
        erase();
        // A file's name may hold control characters, which a terminal would obey.
        err.println("skipped " + path.toString().replaceAll("\\p{Cc}", "?") + ": " + reason);
    }

    int skippedCount() {
        return skipped;
    }

    @Override
    public void close() {
        erase();
        if (timer != null) {
            timer.cancel();
        }
    }

    private void draw() {
        int filled = (int) ((long) WIDTH * done / total);
        out.printf(
                "%s[%s%s] %,d of %,d files", ERASE_LINE, "#".repeat(filled), ".".repeat(WIDTH - filled), done, total);
        out.flush();
    }

    private void erase() {
        if (timer != null) {
            out.print(ERASE_LINE);
            out.flush();
        }
    }
}
