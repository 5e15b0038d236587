package dev.thenable.samples.service;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The service with callbacks and the JDK's executors. It behaves just as {@link ThenableQuotes} does. */
final class CallbackQuotes implements Quotes {
    private final Setup setup;
    private final ExecutorService io = Executors.newCachedThreadPool();
    private final ExecutorService cpu = new ForkJoinPool();
    private final ScheduledThreadPoolExecutor timers = new ScheduledThreadPoolExecutor(1);

    /** Guarded by this. */
    private int unanswered;

    CallbackQuotes(Setup setup) {
        this.setup = setup;
        timers.setRemoveOnCancelPolicy(true);
    }

    @Override
    public void serve(Request request) {
        count(1);
        Consumer<Throwable> fail = error -> answer(request, Reply.failure(error));
        run(
                io,
                () -> Files.readString(setup.basket()),
                fail,
                basket -> askBoth(
                        request,
                        fail,
                        (price, discount) -> run(
                                cpu,
                                new Order(basket, price, discount)::total,
                                fail,
                                total -> answer(request, Reply.total(total)))));
    }

    private void answer(Request request, Reply reply) {
        log(request, "answering " + reply.status());
        io.execute(() -> {
            try {
                reply.sendTo(request.exchange());
            } catch (IOException error) {
                log(request, "could not answer: " + error);
            } finally {
                count(-1);
            }
        });
    }

    private static <T> void run(Executor pool, Callable<T> work, Consumer<Throwable> onError, Consumer<T> onValue) {
        pool.execute(() -> {
            T value;
            try {
                value = work.call();
            } catch (Throwable error) {
                onError.accept(error);
                return;
            }
            onValue.accept(value); // outside the try, or a throw in here would call back twice
        });
    }

    private void askBoth(Request request, Consumer<Throwable> onError, BiConsumer<String, String> onValues) {
        Call price = new Call(setup.prices(), request);
        Call discount = new Call(setup.discounts(), request);
        AtomicInteger missing = new AtomicInteger(2);
        AtomicBoolean failed = new AtomicBoolean();
        Runnable onValue = () -> {
            if (missing.decrementAndGet() == 0) {
                onValues.accept(price.value, discount.value);
            }
        };
        Consumer<Throwable> onFirstError = error -> {
            if (failed.compareAndSet(false, true)) {
                price.cancel();
                discount.cancel();
                onError.accept(error);
            }
        };
        price.attempt(1, onFirstError, onValue);
        discount.attempt(1, onFirstError, onValue);
    }

    /** One question to a back end, through all its attempts. */
    private final class Call {
        private final Backend backend;
        private final Request request;
        private volatile String value = "";
        private volatile boolean cancelled;
        private volatile @Nullable Future<?> underWay;

        Call(Backend backend, Request request) {
            this.backend = backend;
            this.request = request;
        }

        void attempt(int number, Consumer<Throwable> onError, Runnable onValue) {
            if (cancelled) {
                return;
            }
            getInTime(onValue, error -> {
                if (cancelled) {
                    return;
                }
                log(request, backend.name() + " failed: " + error);
                if (number == ATTEMPTS) {
                    onError.accept(error);
                } else {
                    var unused = after(
                            FIRST_BACKOFF.multipliedBy(1L << (number - 1)),
                            () -> attempt(number + 1, onError, onValue));
                }
            });
        }

        private void getInTime(Runnable onValue, Consumer<Throwable> onError) {
            AtomicBoolean decided = new AtomicBoolean(); // the response races the timer
            CompletableFuture<HttpResponse<String>> sent = backend.get(request.customer(), request.id());
            Future<?> timer = after(setup.timeout(), () -> {
                if (decided.compareAndSet(false, true)) {
                    sent.cancel(true);
                    onError.accept(new TimeoutException("No answer in " + setup.timeout()));
                }
            });
            var unused = sent.whenComplete((response, error) -> {
                timer.cancel(false);
                if (!decided.compareAndSet(false, true)) {
                    return;
                }
                if (error != null) {
                    onError.accept(
                            error instanceof CompletionException
                                    ? Objects.requireNonNullElse(error.getCause(), error)
                                    : error);
                    return;
                }
                try {
                    value = backend.read(response);
                } catch (IOException refused) {
                    onError.accept(refused);
                    return;
                }
                onValue.run();
            });
            underWay = sent;
            if (cancelled) { // cancel() may have come before underWay was set
                sent.cancel(true);
            }
        }

        void cancel() {
            cancelled = true;
            Future<?> sent = underWay;
            if (sent != null) {
                sent.cancel(true);
            }
        }
    }

    private Future<?> after(Duration delay, Runnable task) {
        return timers.schedule(task, delay.toNanos(), NANOSECONDS);
    }

    private void log(Request request, String message) {
        setup.log().line(request.id(), request.customer(), message);
    }

    private synchronized void count(int change) {
        unanswered += change;
        notifyAll();
    }

    /** The requests and timers that have yet to end. */
    synchronized int pending() {
        return unanswered + timers.getQueue().size();
    }

    @Override
    public synchronized boolean closeGracefully(Duration grace) throws InterruptedException {
        long deadline = System.nanoTime() + grace.toNanos();
        try {
            while (unanswered > 0 && deadline - System.nanoTime() > 0) {
                NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
            return unanswered == 0;
        } finally {
            List.of(io, cpu, timers).forEach(ExecutorService::shutdownNow);
        }
    }
}
