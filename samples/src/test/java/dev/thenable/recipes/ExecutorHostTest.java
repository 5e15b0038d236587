package dev.thenable.recipes;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@Threadless
class ExecutorHostTest {
    @AutoClose("shutdown")
    private final ExecutorService pool = Executors.newFixedThreadPool(4, task -> new Thread(task, "actors"));

    static final class Account {
        final EventLoop loop;
        private long balance; // only the loop touches it

        Account(Executor pool) {
            loop = EventLoop.builder().host(pool).build();
        }

        Promise<Long> add(long amount) {
            return async(loop, () -> balance += amount);
        }

        Promise<Long> pay(Account payee, long amount) {
            return async(loop, () -> {
                await(payee.add(amount));
                return balance -= amount;
            });
        }
    }

    @Test
    void h1_thousandsOfActorsOnOnePoolLoseNoUpdate() {
        List<Account> accounts =
                IntStream.range(0, 2_000).mapToObj(i -> new Account(pool)).toList();
        try {
            long[] expected = new long[accounts.size()];
            List<Promise<Long>> payments = new ArrayList<>();
            var random = new Random(1);
            for (int i = 0; i < 10_000; i++) {
                int payer = i % accounts.size();
                int payee = random.nextInt(3); // few, so that the pool's threads contend for them
                payments.add(accounts.get(payer).pay(accounts.get(payee), i));
                expected[payer] -= i;
                expected[payee] += i;
            }
            payments.forEach(Promise::join);
            assertThat(accounts.stream()
                            .mapToLong(account -> account.add(0).join())
                            .toArray())
                    .isEqualTo(expected);
            assertThat(accounts)
                    .allSatisfy(account -> assertThat(async(
                                            account.loop,
                                            () -> Thread.currentThread().getName())
                                    .join())
                            .isEqualTo("actors"));
        } finally {
            accounts.forEach(account -> account.loop.close());
        }
        assertThat(pool.isShutdown()).isFalse();
    }

    @Test
    void h5_aHostThatRunsOnTheCallerHasFinishedWhenTheCallReturns() {
        try (EventLoop loop = EventLoop.builder().host(Runnable::run).build()) {
            Promise<Thread> ran = Promise.startOn(loop, () -> Promise.resolve().map(unused -> Thread.currentThread()));
            assertThat(ran.resultNow()).isSameAs(Thread.currentThread());
        }
    }

    @Test
    void t2_onThatHostWhatFollowsAWaitDoesNotRunInTheSettler() {
        try (EventLoop loop = EventLoop.builder().host(Runnable::run).build()) {
            Resolver<Void> signal = Promise.resolver();
            Promise<List<Thread>> threads = async(loop, () -> {
                Thread before = Thread.currentThread();
                await(signal.promise());
                await(Promise.sleep(ofMillis(1)));
                return List.of(before, Thread.currentThread());
            });
            Promise<Thread> handler =
                    Promise.startOn(loop, () -> signal.promise().map(unused -> Thread.currentThread()));
            signal.resolve(null);
            assertThat(handler.join()).isNotSameAs(Thread.currentThread());
            assertThat(threads.join()).startsWith(Thread.currentThread()).doesNotHaveDuplicates();
        }
    }
}
