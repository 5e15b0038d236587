package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vavr.control.Option;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An item is received, or goes back to where it came from (C5). */
class DroppedItemsTest extends StreamFixture {
    private final AsyncQueue<Integer> queue = AsyncQueue.unbounded();

    /** Gives the promise a consumer, which leaves before it has received anything. */
    private static void drop(Promise<?> promise) {
        promise.map(value -> value).cancel();
    }

    private static void settleDown() throws Exception {
        await(Promise.sleep(ofMillis(20)));
    }

    private List<Integer> leftInQueue() throws Exception {
        settleDown();
        queue.close();
        return await(queue.stream().toList());
    }

    enum Way {
        TAKE,
        POLL,
        NEXT
    }

    private Supplier<Promise<?>> taking(Way way) {
        AsyncStream<Integer> stream = queue.stream();
        return switch (way) {
            case TAKE -> queue::take;
            case POLL -> () -> queue.poll(ofHours(1));
            case NEXT -> stream::next;
        };
    }

    @ParameterizedTest
    @EnumSource
    void aReadyItemThatLosesASelectStaysQueued(Way way) {
        inBody(() -> {
            List.of(1, 2).forEach(queue::offer);
            assertThat(await(Promise.<Object>select(
                            Promise.resolve("first"), taking(way).get())))
                    .isEqualTo("first");
            assertThat(leftInQueue()).containsExactly(1, 2);
        });
    }

    @ParameterizedTest
    @EnumSource
    void theLoserOfARaceEatsNoItem(Way way) {
        inBody(() -> {
            assertThat(await(Promise.<Object>race(taking(way).get(), after(5, "quiet"))))
                    .isEqualTo("quiet");
            List.of(1, 2).forEach(queue::offer);
            assertThat(leftInQueue()).containsExactly(1, 2);
        });
    }

    @Test
    void anItemPassesAnyNumberOfLosers() {
        inBody(() -> {
            for (int i = 0; i < 20_000; i++) {
                await(Promise.race(queue.take(), Promise.resolve(0)));
            }
            Promise<Integer> wanted = queue.take();
            queue.offer(1);
            assertThat(await(wanted)).isOne();
        });
    }

    @ParameterizedTest
    @EnumSource
    void itemsThatComeBackInAnyOrderKeepTheirPlaces(Way way) {
        inBody(() -> {
            List.of(0, 1, 2, 3, 4).forEach(queue::offer);
            Supplier<Promise<?>> take = taking(way);
            List<Promise<?>> out = List.of(take.get(), take.get(), take.get(), take.get());
            List.of(2, 0, 3, 1).forEach(index -> drop(out.get(index)));
            assertThat(leftInQueue()).containsExactly(0, 1, 2, 3, 4);
        });
    }

    @Test
    void aGatherThatFailsGivesItsItemsBack() {
        inBody(() -> {
            List.of(1, 2, 3).forEach(queue::offer);
            assertThat(errorOf(Promise.gather(List.of(queue.take(), queue.take(), Promise.<Integer>reject(boom)))))
                    .isSameAs(boom);
            assertThat(leftInQueue()).containsExactly(1, 2, 3);
        });
    }

    @Test
    void anItemThatComesBackToAFullQueueHoldsUpLaterPuts() {
        inBody(() -> {
            AsyncQueue<Integer> one = AsyncQueue.bounded(1);
            List<Promise<Void>> puts = IntStream.range(0, 4).mapToObj(one::put).toList();
            for (int round = 0; round < 5; round++) {
                drop(one.take());
                settleDown();
            }
            assertThat(one.size()).isEqualTo(2);
            assertThat(await(one.take())).isZero();
            assertThat(puts.get(2).state()).isEqualTo(Promise.State.PENDING);
            assertThat(await(one.stream().take(3).toList())).containsExactly(1, 2, 3);
            assertThat(List.of(one.offer(4), one.offer(5))).containsExactly(true, false);
        });
    }

    @Test
    void streamsThatCloseGiveTheirItemsBackInOrder() {
        inBody(() -> {
            List<AsyncStream<Integer>> streams = List.of(queue.stream(), queue.stream());
            streams.forEach(AsyncStream::next);
            List.of(1, 2, 3).forEach(queue::offer);
            streams.forEach(AsyncStream::close);
            assertThat(leftInQueue()).containsExactly(1, 2, 3);
        });
    }

    enum Source {
        ITERABLE,
        GENERATOR,
        PULL,
        PUBLISHER,
        AS_COMPLETED,
        MERGE,
        MAP,
        FLAT_MAP,
        MAP_CONCURRENT,
        MAP_UNORDERED
    }

    private AsyncStream<Integer> oneToFour(Source source) {
        List<Integer> items = List.of(1, 2, 3, 4);
        AsyncStream<Integer> plain = AsyncStream.from(items);
        return switch (source) {
            case ITERABLE -> plain;
            case GENERATOR ->
                AsyncStream.generate(out -> {
                    for (int item : items) {
                        out.emit(item);
                    }
                });
            case PULL -> numbers(4, 1);
            case PUBLISHER -> AsyncStream.from(plain.toPublisher());
            case AS_COMPLETED ->
                AsyncStream.asCompleted(items.stream().map(n -> after(n, n)).toList());
            case MERGE -> AsyncStream.merge(plain);
            case MAP -> plain.map(n -> n);
            case FLAT_MAP -> plain.flatMap(n -> AsyncStream.from(List.of(n)));
            case MAP_CONCURRENT -> plain.mapConcurrent(2, n -> after(n, n));
            case MAP_UNORDERED -> plain.mapUnordered(2, n -> after(n, n));
        };
    }

    private void dropTwoItems(AsyncStream<Integer> stream) throws Exception {
        Promise<?> first = stream.next();
        settleDown();
        Promise<?> second = stream.next();
        settleDown();
        drop(second);
        drop(first);
        settleDown();
    }

    @ParameterizedTest
    @EnumSource
    void theNextReadsGetDroppedItemsInOrder(Source source) {
        inBody(() -> {
            AsyncStream<Integer> stream = oneToFour(source);
            dropTwoItems(stream);
            drop(stream.next());
            settleDown();
            assertThat(await(stream.next())).containsExactly(1);
            assertThat(await(stream.toList())).containsExactly(2, 3, 4);
        });
    }

    @Test
    void anOperatorThatIsAddedLaterGetsDroppedItemsToo() {
        inBody(() -> {
            AsyncStream<Integer> mapped = oneToFour(Source.ITERABLE);
            AsyncStream<Integer> merged = oneToFour(Source.GENERATOR);
            dropTwoItems(mapped);
            dropTwoItems(merged);
            assertThat(await(mapped.map(n -> -n).toList())).containsExactly(-1, -2, -3, -4);
            assertThat(await(AsyncStream.merge(merged).toList())).containsExactly(1, 2, 3, 4);
        });
    }

    @Test
    void aClosedStreamGivesDroppedItemsBackToItsQueue() {
        inBody(() -> {
            List.of(1, 2, 3, 4).forEach(queue::offer);
            AsyncStream<Integer> stream = AsyncStream.merge(queue.stream()).filter(n -> true);
            Promise<?> droppedAfterClose = stream.next();
            dropTwoItems(stream);
            stream.close();
            drop(droppedAfterClose);
            assertThat(leftInQueue()).containsExactly(1, 2, 3, 4);
        });
    }

    @Test
    void butNotThoseThatAnOperatorHasUsed() {
        inBody(() -> {
            List.of(1, 2, 3).forEach(queue::offer);
            try (AsyncStream<Integer> stream = queue.stream().map(n -> n)) {
                dropTwoItems(stream);
            }
            assertThat(leftInQueue()).containsExactly(3);
        });
    }

    @Test
    void aBodyThatIsCancelledBeforeItAwaitsNextLeavesTheItemInTheStream() {
        inBody(() -> {
            AsyncStream<Integer> stream = oneToFour(Source.ITERABLE);
            Resolver<String> go = Promise.resolver();
            Promise<?> worker = async(() -> {
                await(go.promise());
                log.add(await(stream.next()));
            });
            go.resolve("go");
            worker.cancel();
            settleDown();
            assertThat(log).isEmpty();
            assertThat(await(stream.toList())).containsExactly(1, 2, 3, 4);
        });
    }

    enum Holder {
        PULL,
        AS_COMPLETED,
        MAP_CONCURRENT,
        MAP_UNORDERED
    }

    /** A resource that is logged if it is dropped. */
    private <T> Promise<T> open(int id, T resource, int delayMillis) {
        Resolver<T> opened = Promise.resolver();
        Runnable handOver = () -> opened.handOver(resource, dropped -> log.add(id));
        if (delayMillis == 0) {
            handOver.run();
        } else {
            test.loop().setTimeout(ofMillis(delayMillis), handOver);
        }
        return opened.promise();
    }

    private Promise<Integer> open(int id, int delayMillis) {
        pulls++;
        return open(id, id, delayMillis);
    }

    private AsyncStream<Integer> resources(Holder holder, int delayMillis) {
        List<Integer> ids = List.of(1, 2, 3);
        return switch (holder) {
            case PULL -> AsyncStream.pull(() -> open(++pulls, Option.some(pulls), delayMillis), Promise::resolve);
            case AS_COMPLETED ->
                AsyncStream.asCompleted(
                        ids.stream().map(id -> open(id, delayMillis)).toList());
            case MAP_CONCURRENT -> AsyncStream.from(ids).mapConcurrent(3, id -> open(id, delayMillis));
            case MAP_UNORDERED -> AsyncStream.from(ids).mapUnordered(3, id -> open(id, delayMillis));
        };
    }

    /** Each resource that was opened is in the log once, as received or as dropped. */
    private void assertAllAccountedFor() throws Exception {
        settleDown();
        assertThat(log)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, pulls).boxed().toList());
        log.clear();
        pulls = 0;
    }

    @ParameterizedTest
    @EnumSource
    void valuesThatNoReadGetsAreDroppedAtTheClose(Holder holder) {
        inBody(() -> {
            for (int delay = 0; delay <= 1; delay++) {
                try (AsyncStream<Integer> stream = resources(holder, delay)) {
                    log.add(await(stream.next()).get());
                    Promise<?> unwanted = stream.next();
                    settleDown();
                    drop(unwanted);
                    settleDown();
                    assertThat(log).containsExactly(1);
                }
                assertAllAccountedFor();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aValueThatACloseOvertakesByAnyNumberOfTicksIsReceivedOrDropped(Holder holder) {
        inBody(() -> {
            for (int ticks = 0; ticks < 16; ticks++) {
                AsyncStream<Integer> source = resources(holder, 1);
                AsyncStream<Integer> stream = ticks % 2 == 0 ? source : AsyncStream.merge(source);
                Promise<Option<Integer>> read = stream.next();
                await(Promise.sleep(ofMillis(1)));
                for (int tick = 0; tick < ticks / 2; tick++) {
                    await(Promise.resolve());
                }
                stream.close();
                await(read).forEach(log::add);
                assertAllAccountedFor();
            }
        });
    }

    @Test
    void aPermitWhoseWaiterIsCancelledAtAnyTickIsFreeAgain() {
        inBody(() -> {
            AsyncSemaphore lock = AsyncSemaphore.create(1);
            for (int ticks = 0; ticks < 8; ticks++) {
                Resolver<String> held = Promise.resolver();
                lock.withPermit(held::promise);
                Promise<?> waiter = lock.withPermit(queue::take);
                settleDown();
                held.resolve("done");
                for (int tick = 0; tick < ticks; tick++) {
                    await(Promise.resolve());
                }
                waiter.cancel();
                assertThat(await(lock.withPermit(() -> after(1, "free")).timeout(ofHours(1))))
                        .isEqualTo("free");
            }
        });
    }

    @Test
    void anItemTakenUnderAPermitGoesBackToo() {
        inBody(() -> {
            queue.offer(1);
            Promise<Integer> taken = AsyncSemaphore.create(1).withPermit(queue::take);
            settleDown();
            drop(taken);
            assertThat(leftInQueue()).containsExactly(1);
        });
    }
}
