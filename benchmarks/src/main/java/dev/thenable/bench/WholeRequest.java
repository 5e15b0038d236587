package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.util.Objects.requireNonNull;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * An operation is one request: three calls in parallel and then two in sequence, under one timeout that never fires.
 * Each call takes the request's id from the context. A thousand requests are in flight, on one thread, which the
 * {@link BackEnd} shares.
 */
@Threadless
@OperationsPerInvocation(WholeRequest.REQUESTS)
public class WholeRequest extends Row {
    static final int REQUESTS = 10_000;
    private static final int IN_FLIGHT = 1000;
    private static final int IDS = 100;
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final AsyncLocal<Integer> REQUEST_ID = AsyncLocal.create();
    private static final String ID_KEY = "requestId";

    /** The first three questions add up to 6, and each of the five calls adds the id. */
    private static final int EXPECTED_SUM = 6 * IN_FLIGHT + 5 * (IN_FLIGHT / IDS) * (IDS * (IDS - 1) / 2);

    @Benchmark
    public void thenable(Loops.ThenableLoop side) throws Exception {
        BackEnd backEnd = new BackEnd(side.loop, Numbers::of);
        serve(
                side.loop,
                (id, tally) -> REQUEST_ID.runWith(
                        id, () -> chain(backEnd).timeout(LIMIT).onSettled(tally::add)));
    }

    @Benchmark
    public void threadless(ThreadlessLoop side) throws Exception {
        BackEnd backEnd = new BackEnd(side.loop, Numbers::of);
        serve(
                side.loop,
                (id, tally) -> REQUEST_ID.runWith(
                        id, () -> body(backEnd).timeout(LIMIT).onSettled(tally::add)));
    }

    @Benchmark
    public void completableFuture(Loops.OneThread side) throws Exception {
        BackEnd backEnd = new BackEnd(side.executor, Numbers::of);
        serve(side.executor, (id, tally) -> {
            var unused = future(backEnd, id, 1)
                    .thenCombine(future(backEnd, id, 2), WholeRequest::add)
                    .thenCombine(future(backEnd, id, 3), WholeRequest::add)
                    .thenCompose(sum -> future(backEnd, id, sum))
                    .thenCompose(fourth -> future(backEnd, id, fourth))
                    .orTimeout(LIMIT.toMillis(), TimeUnit.MILLISECONDS)
                    .whenComplete(tally::add);
        });
    }

    @Benchmark
    public void reactor(Loops.OneThread side) throws Exception {
        BackEnd backEnd = new BackEnd(side.executor, Numbers::of);
        serve(side.executor, (id, tally) -> {
            var unused = Mono.zip(mono(backEnd, 1), mono(backEnd, 2), mono(backEnd, 3))
                    .flatMap(three -> mono(backEnd, three.getT1() + three.getT2() + three.getT3()))
                    .flatMap(fourth -> mono(backEnd, fourth))
                    .timeout(LIMIT)
                    .subscribe(
                            response -> tally.add(response, null),
                            error -> tally.add(null, error),
                            null,
                            Context.of(ID_KEY, id));
        });
    }

    @Benchmark
    public void kotlin(Loops.KotlinLoop side) throws Exception {
        Executor thread = side.coroutines::execute;
        Requests requests = new Requests(side.coroutines, new BackEnd(thread, Numbers::of), LIMIT.toMillis());
        serve(thread, (id, tally) -> requests.serve(id, tally::add));
    }

    private static void serve(Executor thread, BiConsumer<Integer, Tally> request) throws Exception {
        Batch.runRounds(thread, REQUESTS / IN_FLIGHT, EXPECTED_SUM, batch -> {
            Tally tally = new Tally(batch, IN_FLIGHT);
            for (int i = 0; i < IN_FLIGHT; i++) {
                request.accept(Numbers.of(i % IDS), tally);
            }
        });
    }

    private static Promise<Integer> chain(BackEnd backEnd) {
        return Promise.gather(promise(backEnd, 1), promise(backEnd, 2), promise(backEnd, 3))
                .then(three -> promise(backEnd, three._1() + three._2() + three._3()))
                .then(fourth -> promise(backEnd, fourth));
    }

    private static Promise<Integer> body(BackEnd backEnd) {
        return async(() -> {
            var three = await(Promise.gather(promise(backEnd, 1), promise(backEnd, 2), promise(backEnd, 3)));
            Integer fourth = await(promise(backEnd, three._1() + three._2() + three._3()));
            return await(promise(backEnd, fourth));
        });
    }

    private static Promise<Integer> promise(BackEnd backEnd, int question) {
        Resolver<Integer> answer = Promise.resolver();
        backEnd.call(requireNonNull(REQUEST_ID.get()), question, answer::resolve);
        return answer.promise();
    }

    private static CompletableFuture<Integer> future(BackEnd backEnd, int id, int question) {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        backEnd.call(id, question, answer::complete);
        return answer;
    }

    private static Mono<Integer> mono(BackEnd backEnd, int question) {
        return Mono.create(
                answer -> backEnd.call(answer.contextView().<Integer>get(ID_KEY), question, answer::success));
    }

    private static Integer add(Integer one, Integer other) {
        return Numbers.of(one + other);
    }
}
