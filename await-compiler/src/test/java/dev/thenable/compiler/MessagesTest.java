package dev.thenable.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each error and warning, beside the near misses that must get none. */
class MessagesTest {
    @TempDir
    Path dir;

    private Javac compile(String code) throws IOException {
        return new Javac(dir).source("A", code).compile();
    }

    @Test
    void theAnnotationIsRefusedOnAnyNestedType() throws IOException {
        compile("""
                class A {
                    @Threadless static class Member {} // error: Move it to A
                    void m() {
                        @Threadless class Local {} // error: Move it to A
                    }
                }
                """);
    }

    @Test
    void w3_waitingInsideSynchronizedIsAnError() throws IOException {
        compile("""
                @Threadless class A {
                    synchronized void m(Promise<String> p, AsyncStream<String> s, boolean b) throws Exception {
                        AsyncStream.<String>generate(out -> {
                            synchronized (this) {
                                await(p); // error: inside synchronized
                                p.join(); // error: inside synchronized
                                out.emit(""); // error: inside synchronized
                                for (String x : (s.awaitEach())) {} // error: inside synchronized
                                for (Object x : (Iterable<?>) s.awaitEach()) {} // error: inside synchronized
                                for (String x : b ? s.awaitEach() : List.of("")) {} // error: inside synchronized
                                async(() -> await(p));
                            }
                            synchronized (await(p)) {}
                        });
                        async(b ? null : (Work<String>) (() -> {
                            synchronized (this) { return await(p); } // error: inside synchronized
                        }));
                        synchronized (this) { await(p); }
                        Work<String> withThread = () -> { synchronized (this) { return await(p); } };
                    }
                }
                """);
    }

    @Test
    void w3_waitingThroughAMethodOfTheSameFileIsAnErrorThatLeavesNoClass() throws IOException {
        Javac javac = compile("""
                class Before { static void waits() { A.p.join(); } }
                @Threadless class A {
                    static Promise<String> p;
                    String direct() { return p.join(); }
                    String indirect(int n) { return n == 0 ? direct() : indirect(n - 1); }
                    Promise<String> ownBody() { return async(() -> await(p)); }
                    static class Built { Built() { p.join(); } }
                    static class Child extends Built {}
                    static class Field { String s = p.join(); }
                    static class Constant { static String s = p.join(); }
                    static class Resource implements AutoCloseable { public void close() { p.join(); } }
                    void m() {
                        async(() -> {
                            direct(); // error: Make the method return async
                            indirect(3); // error: indirect() waits
                            new Child(); // error: This constructor waits
                            new Field(); // error: This constructor waits
                            new Object() { { p.join(); } }; // error: This constructor waits
                            try (Resource r = new Resource()) {} // error: close() waits
                            Before.waits(); // error: waits() waits
                            After.waits(); // error: waits() waits
                            new Constant();
                            await(ownBody());
                            await(Promise.blocking(() -> direct()));
                            await(async(this::direct)); // warning: keeps a thread
                        });
                        direct();
                    }
                }
                class After { static void waits() { Before.waits(); } }
                """);
        assertThat(javac.files()).noneMatch(name -> name.matches("A[.$].*"));
    }

    @Test
    void anErrorFoundInALaterTypeRemovesTheClassesAlreadyWritten() throws IOException {
        Javac javac = compile("""
                @Threadless class A {
                    Object o = async(() -> After.waits()); // error: waits() waits
                }
                class After { static void waits() { Promise.resolve().join(); } }
                """);
        assertThat(javac.files()).containsExactly("After.class");
    }

    @Test
    void w3_aReferenceToAWaitIsAnErrorWithinABody() throws IOException {
        compile("""
                @Threadless class A {
                    void m(List<Promise<String>> all, Promise<String> p) {
                        AsyncStream.<String>generate(out -> {
                            all.forEach(Promise::join); // error: method reference
                            Promise.resolve(p).map(Async::await); // error: method reference
                            Promise.resolve("").thenAccept(out::emit); // error: method reference
                            await(async(p::join)); // warning: keeps a thread
                            Runnable forAThread = p::join;
                            new Thread(p::join) {};
                            await(Promise.blocking(p::join));
                            await(Promise.blocking(() -> all.forEach(Promise::join)));
                        });
                        all.forEach(Promise::join);
                    }
                }
                """);
    }

    @Test
    void aDroppedPromiseIsWarnedOf() throws IOException {
        compile("""
                @Threadless class A {
                    Promise<Void> save(Object x) { return Promise.resolve(); }
                    void m(Promise<String> p, AsyncStream<String> s, TaskScope scope, Map<String, Promise<Void>> map) {
                        p.thenAccept(x -> save(x)); // warning: Use then.
                        p.thenAccept(this::save); // warning: Use then.
                        p.thenAccept(x -> { x.length(); save(x); }); // warning: Use then.
                        p.thenAccept(x -> { save(x); x.length(); }); // warning: Use then.
                        p.thenAccept(x -> { if (x.isEmpty()) save(1); else save(2); }); // warning: Use then.
                        p.thenAccept(x -> { Runnable later = () -> { save(x); }; });
                        p.catchAccept(e -> save(e)); // warning: Use catchThen.
                        p.andFinally(() -> save(1)); // warning: Use finallyThen.
                        s.forEach(x -> save(x)); // warning: forEach drops the promise of save()
                        List.of(1).forEach(x -> save(x)); // warning: Await each in a for loop
                        List.of(1).stream().forEach(this::save); // warning: Await each in a for loop
                        map.forEach((k, v) -> { save(k); }); // warning: Await each in a for loop
                        List.of(1).forEach(x -> scope.own(save(x)));
                        List.of(1).forEach(x -> save(x).catchAccept(e -> {}));
                        List.of("").forEach(x -> map.put(x, save(x)));
                        List.of(p).forEach(Promise::cancel);
                        p.then(x -> save(x));
                        p.thenAccept(x -> map.remove(x));
                        p.thenAccept(x -> map.put(x, save(x)));
                        p.thenAccept(x -> save(x).catchAccept(e -> {}));
                        s.forEach(x -> scope.fork(() -> {}));
                    }
                }
                class Unmarked { void m(Promise<String> p) { p.thenAccept(x -> Promise.resolve(x)); } }
                """);
    }

    @Test
    void aBodyThatReturnsAPromiseIsWarnedOf() throws IOException {
        compile("""
                @Threadless class A {
                    void m(Promise<String> p) throws Exception {
                        async(() -> p); // warning: Return await(...)
                        scope(s -> { return p; }); // warning: Return await(...)
                        async(() -> await(p));
                        async(() -> { Callable<Object> c = () -> { return p; }; return 1; });
                        await(await(async(() -> p)));
                        var once = async(() -> p); // warning: Return await(...)
                        var twice = async(() -> p);
                        await(once);
                        await(await(twice));
                        run(() -> p);
                        runScope(s -> s.fork(() -> p));
                    }
                }
                """);
    }

    @Test
    void aLoopThatSwallowsCancellationIsWarnedOf() throws IOException {
        compile("""
                @Threadless class A {
                    void m(Promise<String> p, int n) {
                        async(() -> {
                            while (n > 0) try { await(p); } catch (Exception e) {} // warning: can't stop it
                            while (n > 0) try { p.join(); } catch (Error | RuntimeException e) { continue; } // warning: can't stop it
                            while (n > 0) try { await(p); } catch (Throwable e) { switch (n) { default: break; } } // warning: can't stop it
                            while (n > 0) try {
                                try { await(p); } catch (Exception e) { throw e; }
                            } catch (Exception e) {} // warning: can't stop it
                            while (n > 0) try { await(p); } catch (Exception e) { if (n > 1) throw e; }
                            while (n > 0) try { await(p); } catch (Exception e) { break; }
                            while (n > 0) try { await(p); } catch (Exception e) { return; }
                            while (n > 0) try { await(p); } catch (CancellationException e) { throw e; } catch (Exception e) {}
                            while (n > 0) try { await(p); } catch (java.io.IOException e) {}
                            while (n > 0) try { p.hashCode(); } catch (Exception e) { await(p); }
                            while (n > 0) async(() -> { try { await(p); } catch (Exception e) {} });
                            try { while (n > 0) await(p); } catch (Exception e) {}
                        });
                    }
                }
                """);
    }

    @Test
    void aWaitInALambdaThatIsNotABodyIsWarnedOf() throws IOException {
        compile("""
                @Threadless class A {
                    void m(Promise<String> p, List<Promise<String>> all, ExecutorService pool, AsyncStream<String> s) {
                        async(() -> {
                            all.forEach(x -> x.join()); // warning: not a body
                            p.map(x -> await(p)); // warning: not a body
                            all.stream().map(x -> async(() -> await(x)));
                            Promise.blocking(() -> await(p));
                            Promise.compute(() -> all.forEach(x -> x.join()));
                            pool.submit(() -> await(p));
                            new Thread(() -> p.join());
                            io.vavr.CheckedRunnable withThread = () -> await(p);
                            Callable<String> forAPool = () -> await(p);
                        });
                        s.forEach(x -> await(p)); // warning: not a body
                        s.map(x -> p.join()); // warning: not a body
                        Promise.mapConcurrent(all, 2, x -> Promise.resolve(await(x))); // warning: not a body
                        Promise.blocking(() -> await(p));
                        p.map(x -> await(p)); // warning: not a body
                        all.forEach(x -> x.join());
                    }
                }
                """);
    }

    @Test
    void warningsAreSuppressedOnATypeAMethodOrAVariable() throws IOException {
        compile("""
                @Threadless class A {
                    Promise<String> p;
                    @SuppressWarnings("thenable") class Quiet { Object o = async(() -> p); }
                    @SuppressWarnings({"unchecked", "thenable"}) void quiet() { p.thenAccept(x -> p.shield()); }
                    @SuppressWarnings("unchecked") void loud() {
                        @SuppressWarnings("thenable") Object quiet = p.map(x -> await(p));
                        p.map(x -> await(p)); // warning: not a body
                    }
                }
                """);
    }

    @Test
    void codeThatJavacRefusesGetsOnlyJavacsErrors() throws IOException {
        compile("""
                @Threadless class A {
                    Object o = async(() -> {
                        try (Missing m = null) { // error: cannot find symbol
                            return await(missing()); // error: cannot find symbol
                        }
                    });
                }
                """);
    }
}
