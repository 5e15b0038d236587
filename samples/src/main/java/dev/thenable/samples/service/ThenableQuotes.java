package dev.thenable.samples.service;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofSeconds;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Retry;
import dev.thenable.promise.Threadless;
import java.time.Duration;
import java.util.Objects;

/** The service with Thenable. It behaves just as {@link CallbackQuotes} does. */
@Threadless
final class ThenableQuotes implements Quotes {
    private static final AsyncLocal<String> REQUEST_ID = AsyncLocal.create();
    private static final Retry RETRY = Retry.attempts(ATTEMPTS).backoff(FIRST_BACKOFF, ofSeconds(1));

    private final EventLoop loop;
    private final Setup setup;

    ThenableQuotes(EventLoop loop, Setup setup) {
        this.loop = loop;
        this.setup = setup;
    }

    @Override
    public void serve(Request request) {
        REQUEST_ID.runWith(request.id(), () -> loop.execute(() -> answer(request)));
    }

    private void answer(Request request) {
        int customer = request.customer();
        quote(customer)
                .catchError(Reply::failure)
                .tap(reply -> log(customer, "answering " + reply.status()))
                .then(reply -> Promise.blocking(() -> reply.sendTo(request.exchange())))
                .catchAccept(error -> log(customer, "could not answer: " + error));
    }

    private Promise<Reply> quote(int customer) {
        return Async.scope(scope -> {
            String basket = await(AsyncFiles.readString(setup.basket()));
            // The scope owns both calls, so when one fails for good the other is cancelled.
            Promise<String> price = scope.own(ask(setup.prices(), customer));
            Promise<String> discount = scope.own(ask(setup.discounts(), customer));
            Order order = new Order(basket, await(price), await(discount));
            return Reply.total(await(Promise.compute(order::total)));
        });
    }

    private Promise<String> ask(Backend backend, int customer) {
        return Promise.retry(
                RETRY,
                () -> Promise.from(backend.get(customer, requestId()))
                        .timeout(setup.timeout())
                        .map(backend::read)
                        .tapError(error -> log(customer, backend.name() + " failed: " + error)));
    }

    private void log(int customer, String message) {
        setup.log().line(requestId(), customer, message);
    }

    private static String requestId() {
        return Objects.requireNonNull(REQUEST_ID.get());
    }

    @Override
    public boolean closeGracefully(Duration grace) {
        return loop.closeGracefully(grace);
    }
}
