package dev.thenable.bench;

import java.util.concurrent.Executor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Tasks sent to a loop from another thread. Each subclass says how. */
@State(Scope.Thread)
public abstract class ForeignTasks extends Row {
    ForeignTasks() {}

    abstract void sendTo(Executor loop) throws Exception;

    @Benchmark
    public void thenable(Loops.ThenableLoop side) throws Exception {
        sendTo(side.loop);
    }

    @Benchmark
    public void netty(Loops.NettyLoop side) throws Exception {
        sendTo(side.loop);
    }

    @Benchmark
    public void nettyNio(Loops.NettyNioLoop side) throws Exception {
        sendTo(side.loop);
    }
}
