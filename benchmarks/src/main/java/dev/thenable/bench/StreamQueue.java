package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.bench.Loops.KotlinLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncQueue;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Passes items from one thread to another through a bounded queue. An operation is one item, put and taken. */
@Threadless
@OperationsPerInvocation(StreamQueue.ITEMS)
public class StreamQueue extends StreamRow {
    /** Few enough that the slowest side finishes several times in a short iteration. */
    static final int ITEMS = 200_000;

    /** The default of Reactor's {@code publishOn}. */
    private static final int BOUND = 256;

    private final List<Integer> source = numbers(ITEMS);

    @Setup
    public void prepare() {
        expect(source);
    }

    @Benchmark
    public void thenable(ThreadlessLoop consumer, ThenableProducer producer) throws Exception {
        AsyncQueue<Integer> queue = AsyncQueue.bounded(BOUND);
        Promise<?> sent = async(producer.loop, () -> {
            for (Integer item : source) {
                await(queue.put(item));
            }
            queue.close();
        });
        readStream(consumer, queue::stream);
        sent.join();
    }

    @Benchmark
    public void kotlin(KotlinLoop consumer, KotlinProducer producer) throws Exception {
        verify(new Flows(consumer.coroutines).receiveFrom(producer.coroutines, source, BOUND));
    }

    @Benchmark
    @SuppressWarnings("NullAway") // collect always gives a value
    public void reactor(ReactorThreads threads) throws Exception {
        // Without subscribeOn between them, publishOn would fuse with the source and read it on the consumer's thread.
        verify(Flux.fromIterable(source)
                .subscribeOn(threads.producer)
                .publishOn(threads.consumer, BOUND)
                .collect(Sum::new, Sum::add)
                .toFuture());
    }

    /** A second loop: JMH makes one state of each class. */
    public static class ThenableProducer extends ThreadlessLoop {}

    /** Kotlin's second loop. */
    public static class KotlinProducer extends KotlinLoop {}

    /** Reactor's two threads. */
    @State(Scope.Thread)
    public static class ReactorThreads {
        final Scheduler producer = Schedulers.newSingle("producer");
        final Scheduler consumer = Schedulers.newSingle("consumer");

        @TearDown
        public void close() {
            producer.dispose();
            consumer.dispose();
        }
    }
}
