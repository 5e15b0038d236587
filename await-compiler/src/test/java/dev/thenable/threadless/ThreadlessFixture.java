package dev.thenable.threadless;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A loop on real time. The tag keeps these tests out of the run whose classes were not rewritten. */
@Tag("threadless")
abstract class ThreadlessFixture {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    final List<Object> log = new CopyOnWriteArrayList<>();
    final IOException boom = new IOException("boom");
    final Resolver<String> gate = Promise.resolver();

    /** Settles in a later task, so whoever awaits it really suspends. */
    static Promise<Void> pause() {
        return Promise.sleep(ofMillis(1));
    }

    static Promise<Void> longSleep() {
        return Promise.sleep(ofHours(1));
    }

    static int thisLine() {
        return new Throwable().getStackTrace()[1].getLineNumber();
    }

    Thread loopThread() throws Exception {
        return test.call(Thread::currentThread);
    }

    /** Counted after all that is queued has run. */
    int suspendedBodies() throws Exception {
        return test.call(() -> test.loop().stats().suspendedBodies());
    }
}
