package dev.thenable.soak;

import dev.thenable.promise.Promise;
import java.util.concurrent.locks.LockSupport;

/** A resource with blocking calls, like a JDBC connection. It must be closed once, and not while it is in use. */
final class Connection implements AutoCloseable {
    private final Trial trial;
    private final Runnable release;
    private volatile boolean inUse;
    private volatile boolean closed;

    private Connection(Trial trial) {
        this.trial = trial;
        this.release = trial.lease();
    }

    static Promise<Connection> open(Trial trial) {
        return Promise.blocking(() -> new Connection(trial));
    }

    int query(int answer) throws Injected {
        inUse = true;
        trial.check(!closed, "used a closed connection");
        LockSupport.parkNanos(trial.moment().toNanos() / 16);
        inUse = false;
        return trial.orFail(answer);
    }

    @Override
    public void close() {
        closed = true;
        trial.check(!inUse, "closed a connection that was in use");
        release.run();
    }
}
