package dev.thenable.recipes;

import static dev.thenable.promise.Async.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.stream.AsyncStream;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class ReactorRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    static <T> Promise<T> fromMono(Mono<T> mono) {
        return Promise.from(mono.toFuture());
    }

    static <T> Mono<T> toMono(EventLoop loop, Callable<Promise<T>> start) {
        return Mono.fromFuture(() -> Promise.startOn(loop, start).toCompletableFuture());
    }

    static <T> AsyncStream<T> fromFlux(Flux<T> flux) {
        return AsyncStream.from(JdkFlowAdapter.publisherToFlowPublisher(flux));
    }

    static <T> Flux<T> toFlux(EventLoop loop, Supplier<AsyncStream<T>> open) {
        return Flux.defer(() -> JdkFlowAdapter.flowPublisherToFlux(open.get().toPublisher()))
                .subscribeOn(Schedulers.fromExecutor(loop));
    }

    @Test
    void aValueOrNoneCrossesBothWays() {
        assertThat(toMono(test.loop(), () -> fromMono(Mono.just("four")).map(String::length))
                        .block())
                .isEqualTo(4);
        assertThat(fromMono(Mono.empty()).join()).isNull();
        assertThat(toMono(test.loop(), Promise::resolve).hasElement().block()).isFalse();
    }

    @Test
    void e1_anErrorCrossesBothWaysAsItIs() {
        var error = new IOException("reset");
        Resolver<String> call = Promise.resolver();
        Promise<String> crossed = fromMono(toMono(test.loop(), call::promise));
        call.reject(error);
        assertThatThrownBy(() -> await(crossed)).isSameAs(error);
    }

    @Test
    void eachSubscriptionStartsTheWorkAgain() {
        var calls = new AtomicInteger();
        Mono<Integer> third = toMono(
                test.loop(),
                () -> calls.incrementAndGet() < 3
                        ? Promise.reject(new IOException("busy"))
                        : Promise.resolve(calls.get()));
        // On the loop, so that each failure has its consumer before it can be reported (E3).
        Mono<Integer> onTheLoop = third.subscribeOn(Schedulers.fromExecutor(test.loop()));
        assertThat(onTheLoop.retry(2).block()).isEqualTo(3);
    }

    @Test
    void c3_cancellationCrossesBothWays() throws Exception {
        var cancelled = new CountDownLatch(1);
        Disposable subscription = toMono(
                        test.loop(), () -> fromMono(Mono.never().doOnCancel(cancelled::countDown)))
                .subscribe();
        test.run(() -> {});
        subscription.dispose();
        assertThat(cancelled.await(20, SECONDS)).isTrue();
    }

    @Test
    void aFluxCrossesBothWaysOnTheLoopAndOnDemand() throws Exception {
        var made = new AtomicInteger();
        var cancelled = new CountDownLatch(1);
        Flux<Integer> source = Flux.range(1, 1_000).doOnNext(made::set).doOnCancel(cancelled::countDown);
        EventLoop loop = test.loop();
        Flux<String> items = toFlux(loop, () -> fromFlux(source).map(item -> item + " " + loop.inLoop()));
        assertThat(items.take(3).collectList().block()).containsExactly("1 true", "2 true", "3 true");
        assertThat(cancelled.await(20, SECONDS)).isTrue();
        assertThat(made).hasValue(3);
    }

    @Test
    void e1_aFluxsErrorFollowsItsItems() {
        var error = new IOException("reset");
        Flux<Object> source = Flux.<Object>just(1, 2).concatWith(Flux.error(error));
        assertThat(toFlux(test.loop(), () -> fromFlux(source))
                        .onErrorResume(Mono::just)
                        .collectList()
                        .block())
                .containsExactly(1, 2, error);
    }
}
