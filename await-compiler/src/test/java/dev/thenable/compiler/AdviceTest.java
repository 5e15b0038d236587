package dev.thenable.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Each fix that a message advises compiles with no message, and does what the mistaken code was meant to. */
class AdviceTest {
    private static final String PROGRAM = """
            import dev.thenable.loop.*; import java.time.Duration;
            @Threadless public class %s {
                static final List<Object> log = new ArrayList<>();
                static int total;
                static <T> Promise<T> later(T value) { return Promise.sleep(Duration.ofMillis(1)).map(slept -> value); }
                static Promise<Void> save(Object value) { return later(value).thenAccept(log::add); }
                static Promise<Object> fail() { return Promise.reject(new Exception("failed")); }
                public static Object test() throws Exception {
                    return run(() -> { %s return log.toString(); });
                }
            }
            """;

    private record Fix(String name, String log, String code) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final List<Fix> FIXES = List.of(
            new Fix("MethodReturnsAsync", "[1]", """
                    interface Source { Promise<Integer> read(); }
                    Source source = new Source() {
                        public Promise<Integer> read() { return async(() -> await(later(1))); }
                    };
                    log.add(await(source.read()));
                    """),
            new Fix("ConstructorTakesTheValue", "[1]", """
                    record Built(int value) {}
                    log.add(new Built(await(later(1))).value());
                    """),
            new Fix("CloseIsAwaitedInFinally", "[used, closed]", """
                    class Resource { Promise<Void> shut() { return async(() -> { await(save("closed")); }); } }
                    Resource resource = new Resource();
                    try { await(save("used")); } finally { await(resource.shut()); }
                    """),
            new Fix("HelperReturnsAStream", "[0, 1, 2]", """
                    class Helper {
                        AsyncStream<Integer> items() {
                            return AsyncStream.generate(out -> { out.emit(await(later(1))); out.emit(2); });
                        }
                    }
                    await(AsyncStream.<Integer>generate(out -> {
                        out.emit(0);
                        for (var item : new Helper().items().awaitEach()) out.emit(item);
                    }).forEach(log::add));
                    """),
            new Fix("WaitOutsideTheLock", "[1, false]", """
                    var lock = new java.util.concurrent.locks.ReentrantLock();
                    int value = await(later(1));
                    lock.lock();
                    try { synchronized (log) { log.add(value); } } finally { lock.unlock(); }
                    await(save(lock.isLocked()));
                    """),
            new Fix("PermitKeepsOthersOut", "[paid]", """
                    total = 100;
                    AsyncSemaphore guard = AsyncSemaphore.create(1);
                    await(Promise.mapConcurrent(List.of(100, 100, 100), 3, amount -> guard.withPermit(() -> async(() -> {
                        if (total >= amount) { await(save("paid")); total -= amount; }
                    }))));
                    """),
            new Fix("LoopOrGatherInPlaceOfALambda", "[1, 2, [3, 4], 5]", """
                    for (var each : List.of(later(1), later(2))) log.add(each.join());
                    log.add(await(Promise.gather(List.of(later(3), later(4)))));
                    await(later(5).then(value -> async(() -> log.add(await(later(value))))));
                    """),
            new Fix("HandlersThatWait", "[then, failed, finally, tap, 1, tapError, failed, 2]", """
                    await(later("then").then(value -> save(value)));
                    await(fail().catchThen(error -> save(error.getMessage())));
                    await(later(1).finallyThen(() -> save("finally")));
                    log.add(await(later(1).then(value -> save("tap").map(saved -> value))));
                    await(fail().catchThen(error -> save("tapError").then(saved -> Promise.reject(error)))
                            .catchAccept(error -> log.add(error.getMessage())));
                    await(AsyncStream.from(List.of(2)).forEachThen(value -> save(value)));
                    """),
            new Fix("ListIsSavedInFull", "[1, 2, 3, 4]", """
                    for (int item : List.of(1, 2)) await(save(item));
                    await(Promise.mapConcurrent(List.of(3, 4), 1, item -> save(item)));
                    """),
            new Fix("BodyReturnsAwait", "[1]", "log.add(await(async(() -> await(later(1)))));"),
            new Fix("CancellationIsRethrown", "[stopped]", """
                    Promise<Object> retrying = async(() -> {
                        try {
                            for (int tries = 0; tries < 3; tries++) {
                                try { await(later(1)); }
                                catch (CancellationException e) { throw e; }
                                catch (Exception e) { log.add(e); }
                            }
                            return log.add("went on");
                        } catch (CancellationException e) { log.add("stopped"); throw e; }
                    });
                    retrying.cancel();
                    await(later(1));
                    """),
            new Fix("AwaitIntoALocal", "[30]", """
                    await(runScope(tasks -> {
                        for (int i = 0; i < 3; i++) tasks.fork(() -> { int size = await(later(10)); total += size; });
                    }));
                    log.add(total);
                    """),
            new Fix("AsyncLocalOrLocalVariable", "[[guest, admin], [guest, admin]]", """
                    AsyncLocal<String> user = AsyncLocal.create();
                    log.add(await(Promise.mapConcurrent(List.of("guest", "admin"), 2,
                            name -> user.callWith(name, () -> async(() -> { await(later(1)); return user.get(); })))));
                    ThreadLocal<String> local = new ThreadLocal<>();
                    List<Promise<String>> calls = new ArrayList<>();
                    for (String name : List.of("guest", "admin")) {
                        Runnable filter = () -> local.set(name);
                        filter.run();
                        calls.add(async(() -> { String kept = local.get(); await(later(1)); return kept; }));
                    }
                    log.add(await(Promise.gather(calls)));
                    """),
            new Fix("FuturesAreAwaited", "[1, 2]", """
                    CompletableFuture<Integer> stage = new CompletableFuture<>();
                    FutureTask<Integer> task = new FutureTask<>(() -> 2);
                    async(() -> { await(Promise.sleep(Duration.ofMillis(1))); stage.complete(1); await(later(1)); task.run(); });
                    log.add(await(stage));
                    log.add(await(Promise.blockingInterruptibly(() -> task.get())));
                    """),
            new Fix("BodiesHaveNoThread", "[true, true]", """
                    class Jobs {
                        Promise<Thread> work() { return async(() -> { await(later(1)); return Thread.currentThread(); }); }
                        <T> Promise<T> named(String name, Promise<T> job) { return job.named(name); }
                    }
                    Jobs jobs = new Jobs();
                    log.add(await(scope(tasks -> await(tasks.fork(() -> await(jobs.work()))))) == Thread.currentThread());
                    log.add(await(jobs.named("job", async(() -> Thread.currentThread()))) == Thread.currentThread());
                    """));

    private static Javac javac;

    @BeforeAll
    static void compileAll(@TempDir Path dir) throws Exception {
        javac = new Javac(dir);
        for (Fix fix : FIXES) {
            javac.source(fix.name, PROGRAM.formatted(fix.name, fix.code));
        }
        javac.compile();
    }

    @ParameterizedTest
    @FieldSource("FIXES")
    void theAdvisedFixWorks(Fix fix) throws Exception {
        assertThat(javac.call(fix.name)).isEqualTo(fix.log);
    }
}
