package dev.thenable.compiler;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Habits from code with threads that go wrong in a body, beside the correct forms that must get no message. */
class ThreadHabitsTest {
    @TempDir
    Path dir;

    private void compile(String code) throws IOException {
        new Javac(dir)
                .source("A", "import java.util.concurrent.locks.*; " + code)
                .compile();
    }

    @Test
    void w3_waitingWithALockIsAnErrorWhereItIsSureAndAWarningWhereItIsNot() throws IOException {
        compile("""
                @Threadless class A {
                    Lock lock; ReentrantLock other; ReentrantReadWriteLock both; StampedLock stamped;
                    void release() { lock.unlock(); }
                    void m(Promise<String> p, AsyncStream<String> s, boolean b) {
                        async(() -> {
                            this.lock.lock();
                            try {
                                if (b) await(p); // error: while it holds lock
                                for (String x : s.awaitEach()) {} // error: while it holds lock
                            } finally { lock.unlock(); }
                            await(p);
                        });
                        async(() -> { both.readLock().lockInterruptibly(); p.join(); both.readLock().unlock(); }); // error: holds both.readLock()
                        async(() -> { long n = stamped.writeLock(); await(p); stamped.unlockWrite(n); }); // error: holds stamped
                        async(() -> { if (other.tryLock()) try { await(p); } finally { other.unlock(); } }); // error: while it holds other
                        async(() -> { if (!lock.tryLock()) return; await(p); lock.unlock(); }); // error: while it holds
                        async(() -> { lock.lock(); if (b) { lock.unlock(); return; } await(p); lock.unlock(); }); // error: while it holds
                        async(() -> { lock.lock(); other.lock(); other.unlock(); await(p); lock.unlock(); }); // error: while it holds lock
                        async(() -> { if (b) lock.lock(); await(p); if (b) lock.unlock(); }); // warning: may still hold lock
                        async(() -> { boolean got = lock.tryLock(); await(p); if (got) lock.unlock(); }); // warning: may still hold
                        async(() -> { lock.lock(); await(p); release(); }); // warning: may still hold
                    }
                }
                """);
    }

    @Test
    void aLockThatIsNotHeldAtTheWaitIsLeftAlone() throws IOException {
        compile("""
                @Threadless class A {
                    Lock lock;
                    static class Door { void lock() {} void unlock() {} }
                    void m(Promise<String> p, Door door, boolean b, int n) throws Exception {
                        async(() -> { while (b) { await(p); lock.lock(); try { if (b) break; } finally { lock.unlock(); } await(p); } });
                        async(() -> { lock.lock(); try { while (b) { lock.unlock(); await(p); lock.lock(); } } finally { lock.unlock(); } });
                        async(() -> { if (lock.tryLock()) lock.unlock(); else await(p); });
                        async(() -> { if (!lock.tryLock()) { await(p); return; } lock.unlock(); });
                        async(() -> { while (!lock.tryLock()) await(p); lock.unlock(); });
                        async(() -> { if (b) lock.lock(); else await(p); if (b) lock.unlock(); });
                        async(() -> { lock.lock(); if (b) { lock.unlock(); await(p); } else { lock.unlock(); } await(p); });
                        async(() -> { lock.lock(); try { if (b) { lock.unlock(); return; } } finally { lock.unlock(); } await(p); });
                        async(() -> { switch (n) { case 0: lock.lock(); break; default: await(p); return; } lock.unlock(); });
                        async(() -> { lock.lock(); try (AutoCloseable held = lock::unlock) {} await(p); });
                        async(() -> { lock.lock(); try { async(() -> await(p)); } finally { lock.unlock(); } });
                        async(() -> { Runnable later = () -> lock.lock(); await(p); });
                        async(() -> { door.lock(); await(p); door.unlock(); });
                        Promise.blocking(() -> { lock.lock(); await(p); lock.unlock(); });
                        lock.lock(); await(p); lock.unlock();
                    }
                }
                """);
    }

    @Test
    void anUpdateThatReadsBeforeItWaitsIsWarnedOf() throws IOException {
        compile("""
                @Threadless class A {
                    int total; Integer cached; String text;
                    Promise<Integer> next(int n) { return Promise.resolve(n); }
                    void m(Promise<Integer> p, int[] shared, A other) {
                        async(() -> {
                            total += await(p); // warning: reads total before it waits
                            other.total -= 2 * p.join(); // warning: reads other.total
                            shared[0] += await(p); // warning: reads shared[0]
                            this.total = total + await(p); // warning: reads total
                            text = text.concat("" + await(p)); // warning: reads text
                            int sum = 0; int[] own = {0}; A made = new A();
                            sum += await(p); own[0] += await(p); made.total += await(p);
                            total = await(p) + total;
                            total = await(next(total));
                            total = next(total).join();
                            total = other.total + await(p);
                            cached = cached != null ? cached : await(p);
                            total += async(() -> await(p)).hashCode();
                        });
                    }
                }
                """);
    }

    @Test
    void w4_aThreadLocalThatMustOutlastAWaitIsWarnedOf() throws IOException {
        compile("""
                @Threadless class A {
                    ThreadLocal<String> user; InheritableThreadLocal<String> tenant; ThreadLocal<StringBuilder> cache;
                    void m(Promise<String> p) {
                        async(() -> { user.set(""); try { await(p); user.get(); } finally { user.remove(); } }); // warning: Use an AsyncLocal
                        async(() -> { tenant.set(""); await(p); }); // warning: tenant may hold
                        async(() -> { await(p); return user.get(); }); // warning: user may hold
                        async(() -> { String name = user.get(); await(p); return name; });
                        async(() -> await(Promise.resolve(user.get())));
                        async(() -> { await(p); user.set(""); user.get(); user.remove(); await(p); });
                        async(() -> { String old = user.get(); user.set(""); try {} finally { user.set(old); } await(p); });
                        async(() -> { await(p); cache.get().setLength(0); });
                        Promise.blocking(() -> { user.set(""); await(p); user.get(); });
                    }
                }
                @Threadless class Carried {
                    ThreadLocal<String> user;
                    Object handle = dev.thenable.loop.AsyncLocal.propagate(task -> task);
                    Object o = async(() -> { user.set(""); await(Promise.resolve()); });
                }
                """);
    }

    @Test
    void aCallThatBlocksTheLoopIsWarnedOf() throws IOException {
        compile("""
                @Threadless class A {
                    void m(Future<String> f, CompletableFuture<String> c, ForkJoinTask<String> t, List<CompletableFuture<String>> all) throws Exception {
                        async(() -> Thread.sleep(1)); // warning: await(Promise.sleep(duration))
                        async(() -> TimeUnit.SECONDS.sleep(1)); // warning: await(Promise.sleep(duration))
                        async(() -> f.get()); // warning: blockingInterruptibly
                        async(() -> t.join()); // warning: blockingInterruptibly
                        async(() -> c.join()); // warning: Write await(future)
                        async(() -> c.get(1, TimeUnit.SECONDS)); // warning: Write await(future)
                        async(() -> await(Promise.resolve(c.get()))); // warning: Write await(future)
                        async(() -> { await(Promise.resolve()); c.join(); }); // warning: Write await(future)
                        async(() -> f.isDone() ? f.get() : c.getNow(""));
                        async(() -> { await(c); c.join(); });
                        async(() -> { await(CompletableFuture.allOf(all.toArray(CompletableFuture[]::new))); for (var each : all) each.join(); });
                        async(() -> await(Promise.blocking(() -> { Thread.sleep(1); return f.get(); })));
                        async(() -> Optional.of(1).get());
                        c.join();
                    }
                }
                """);
    }

    @Test
    void w7_aBodyThatKeepsAThreadIsWarnedOf() throws IOException {
        compile("""
                @Threadless class A {
                    interface Job extends Work<Integer> {}
                    int one() { return 1; }
                    void m(Work<Integer> body, TaskScope tasks, dev.thenable.loop.EventLoop loop, boolean b, int n) {
                        tasks.fork(this::one); // warning: Write a lambda that calls one
                        async(loop, body); // warning: have the caller pass the promise
                        async(b ? body : (Work<Integer>) () -> 1); // warning: have the caller pass the promise
                        async((Job) () -> 1); // warning: Remove the cast
                        async((io.vavr.CheckedRunnable) (Work<Integer>) () -> 1); // warning: Remove the cast
                        async(loop, () -> one());
                        async((Work<Integer>) (() -> 1));
                        async((Work<Integer> & java.io.Serializable) () -> 1);
                        Async.<Integer>async(switch (n) { case 0 -> () -> 1; default -> { one(); yield () -> 2; } });
                        Promise.blocking(body);
                        @SuppressWarnings("thenable") Object meant = async(body);
                    }
                }
                class Unmarked { Object m(Work<Integer> body) { return async(body); } }
                """);
    }
}
