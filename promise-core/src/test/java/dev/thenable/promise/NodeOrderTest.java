package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedConsumer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Each expected order is what Node 20 logged for the JavaScript above the test, run beside {@code ticks()}, which
 * numbers the microtask rounds. The scripts share these lines:
 *
 * <pre>{@code
 * const log = [], say = x => () => { log.push(x) }, ok = () => Promise.resolve();
 * const bad = () => Promise.reject(new Error());
 * const pending = () => { const r = {}; r.promise = new Promise((y, n) => { r.resolve = y; r.reject = n }); return r };
 * const ticks = () => { let p = ok(); for (let i = 1; i <= 9; i++) p = p.then(say(i)) };
 * }</pre>
 */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class NodeOrderTest extends PromiseFixture {
    /*
     * ok().then(say('a1')).then(say('a2'));
     * bad().then(say('skipped')).catch(say('b2')).then(say('b3'));
     * ok().catch(say('skipped')).then(say('c2'));
     * queueMicrotask(say('micro'));
     */
    @Test
    void o2_chainsInterleave() throws Exception {
        assertOrder("1 a1 micro 2 a2 b2 c2 3 b3 4 5 6 7 8 9", () -> {
            ok().tap(say("a1")).tap(say("a2"));
            bad().tap(say("skipped")).catchAccept(say("b2")).tap(say("b3"));
            ok().catchAccept(say("skipped")).tap(say("c2"));
            test.loop().queueMicrotask(() -> log.add("micro"));
        });
    }

    /*
     * ok().then(ok).then(say('then'));
     * bad().catch(bad).catch(say('catch'));
     * new Promise(y => y(ok())).then(say('follow'));
     * ok().then(() => ok().then(ok)).then(say('nested'));
     */
    @Test
    void o2_returningOrFollowingASettledPromise() throws Exception {
        assertOrder("1 2 3 follow 4 then catch 5 6 nested 7 8 9", () -> {
            ok().then(v -> ok()).tap(say("then"));
            bad().catchThen(e -> bad()).catchAccept(say("catch"));
            Promise.create(r -> r.follow(ok())).tap(say("follow"));
            ok().then(v -> ok().then(w -> ok())).tap(say("nested"));
        });
    }

    /*
     * const inner = pending();
     * new Promise(y => y(inner.promise)).then(say('outer'));
     * inner.resolve();
     */
    @Test
    void o2_aFollowedPromiseSettlesWithinTheAdoptionTick() throws Exception {
        assertOrder("1 2 3 outer 4 5 6 7 8 9", () -> {
            Resolver<Object> inner = Promise.resolver();
            Promise.create(r -> r.follow(inner.promise())).tap(say("outer"));
            inner.resolve(0);
        });
    }

    /*
     * const inner = pending();
     * new Promise(y => y(inner.promise)).then(say('outer'));
     * inner.promise.then(say('direct')).then(say('direct2'));
     * setImmediate(inner.resolve);
     */
    @Test
    void o2_aFollowedPromiseGetsAHandlerWithinTheAdoptionTick() throws Exception {
        assertOrder("1 2 3 4 5 6 7 8 9 direct direct2 outer", () -> {
            Resolver<Object> inner = Promise.resolver();
            Promise.create(r -> r.follow(inner.promise())).tap(say("outer"));
            inner.promise().tap(say("direct")).tap(say("direct2"));
            test.loop().execute(() -> inner.resolve(0));
        });
    }

    /*
     * const inner = pending();
     * ok().then(() => inner.promise).then(say('outer'));
     * ok().then(inner.resolve).then(say('settler')).then(say('settler2')).then(say('settler3'));
     */
    @Test
    void o2_aReturnedPromiseSettlesWithinTheAdoptionTick() throws Exception {
        assertOrder("1 2 settler 3 settler2 4 outer settler3 5 6 7 8 9", () -> {
            Resolver<Object> inner = Promise.resolver();
            ok().then(v -> inner.promise()).tap(say("outer"));
            ok().map(inner::resolve).tap(say("settler")).tap(say("settler2")).tap(say("settler3"));
        });
    }

    /*
     * const inner = pending();
     * ok().then(() => inner.promise).then(say('outer'));
     * ok().then(() => { inner.promise.then(say('early')).then(say('early2')) })
     *     .then(() => { inner.promise.then(say('late')).then(say('late2')) });
     * setImmediate(inner.resolve);
     */
    @Test
    void o2_aReturnedPromiseGetsAHandlerWithinTheAdoptionTick() throws Exception {
        assertOrder("1 2 3 4 5 6 7 8 9 early late early2 outer late2", () -> {
            Resolver<Object> inner = Promise.resolver();
            ok().then(v -> inner.promise()).tap(say("outer"));
            ok().tap(v -> inner.promise().tap(say("early")).tap(say("early2")))
                    .tap(v -> inner.promise().tap(say("late")).tap(say("late2")));
            test.loop().execute(() -> inner.resolve(0));
        });
    }

    /*
     * ok().then(() => { ok().then(say('a')).then(say('b')).then(say('c')).then(say('d')); return ok() })
     *     .then(say('outer'));
     */
    @Test
    void o2_aHandlerQueuesWorkBeforeReturningAPromise() throws Exception {
        assertOrder("1 2 a 3 b 4 c outer 5 d 6 7 8 9", () -> {
            ok().then(v -> {
                        ok().tap(say("a")).tap(say("b")).tap(say("c")).tap(say("d"));
                        return ok();
                    })
                    .tap(say("outer"));
        });
    }

    /*
     * ok().finally(say('f')).then(say('value'));
     * bad().finally(say('g')).catch(say('error'));
     * ok().finally(() => { throw 0 }).catch(say('thrown'));
     */
    @Test
    void o2_finallyOnBothOutcomes() throws Exception {
        assertOrder("1 f g 2 thrown 3 4 value error 5 6 7 8 9", () -> {
            ok().andFinally(() -> log.add("f")).tap(say("value"));
            bad().andFinally(() -> log.add("g")).catchAccept(say("error"));
            ok().andFinally(this::throwBoom).catchAccept(say("thrown"));
        });
    }

    /*
     * ok().finally(() => ok().then(ok)).then(say('slow'));
     * ok().finally(() => ok().then(say('cleanup'))).then(say('pending'));
     * bad().finally(ok).catch(say('error'));
     * ok().finally(bad).catch(say('replaced'));
     * ok().finally(ok).then(say('ready'));
     */
    @Test
    void o2_finallyThatReturnsAPromise() throws Exception {
        assertOrder("1 2 cleanup 3 4 error replaced ready 5 pending 6 7 slow 8 9", () -> {
            ok().finallyThen(() -> ok().then(v -> ok())).tap(say("slow"));
            ok().finallyThen(() -> ok().tap(say("cleanup"))).tap(say("pending"));
            bad().finallyThen(this::ok).catchAccept(say("error"));
            ok().finallyThen(this::bad).catchAccept(say("replaced"));
            ok().finallyThen(this::ok).tap(say("ready"));
        });
    }

    /*
     * Promise.all([ok(), ok().then()]).then(say('all'));
     * Promise.all([ok().then(), ok()]).then(say('tuple'));
     * Promise.all([ok(), bad()]).catch(say('allFailed'));
     * Promise.allSettled([bad(), ok()]).then(say('allSettled'));
     * Promise.any([bad(), ok().then()]).then(say('any'));
     * Promise.any([bad(), bad()]).catch(say('anyFailed'));
     * Promise.race([ok().then(), ok()]).then(say('race'));
     * Promise.all([]).then(say('empty'));
     */
    @Test
    void o2_combinators() throws Exception {
        assertOrder("1 empty 2 allFailed allSettled anyFailed race 3 all tuple any 4 5 6 7 8 9", () -> {
            Promise.gather(List.of(ok(), ok().map(v -> v))).tap(say("all"));
            Promise.gather(ok().map(v -> v), ok()).tap(say("tuple"));
            Promise.gather(List.of(ok(), bad())).catchAccept(say("allFailed"));
            Promise.allSettled(List.of(bad(), ok())).tap(say("allSettled"));
            Promise.any(bad(), ok().map(v -> v)).tap(say("any"));
            Promise.any(bad(), bad()).catchAccept(say("anyFailed"));
            Promise.race(ok().map(v -> v), ok()).tap(say("race"));
            Promise.gather(List.of()).tap(say("empty"));
        });
    }

    /*
     * (async () => {
     *     log.push('outer');
     *     await (async () => {
     *         await (async () => { log.push('inner'); await ok(); log.push('inner2') })();
     *         log.push('middle2');
     *     })();
     *     log.push('outer2');
     * })().then(say('done'));
     * log.push('sync');
     */
    @Test
    void o2_nestedBodies() throws Exception {
        assertOrder("outer inner sync 1 inner2 2 middle2 3 outer2 4 done 5 6 7 8 9", () -> {
            async(() -> {
                        log.add("outer");
                        await(async(() -> {
                            await(async(() -> {
                                log.add("inner");
                                await(ok());
                                log.add("inner2");
                            }));
                            log.add("middle2");
                        }));
                        log.add("outer2");
                    })
                    .tap(say("done"));
            log.add("sync");
        });
    }

    /*
     * for (const name of ['a', 'b'])
     *     (async () => { for (let i = 0; i < 3; i++) { await ok(); log.push(name + i) } })().then(say(name));
     * (async () => { await bad() })().catch(say('awaited'));
     * (async () => { throw 0 })().catch(say('thrown'));
     */
    @Test
    void o2_bodiesTakeTurnsWithHandlers() throws Exception {
        assertOrder("1 a0 b0 thrown 2 a1 b1 awaited 3 a2 b2 4 a b 5 6 7 8 9", () -> {
            for (String name : List.of("a", "b")) {
                async(() -> {
                            for (int i = 0; i < 3; i++) {
                                await(ok());
                                log.add(name + i);
                            }
                        })
                        .tap(say(name));
            }
            async(() -> await(bad())).catchAccept(say("awaited"));
            async(() -> throwBoom()).catchAccept(say("thrown"));
        });
    }

    /*
     * const gate = pending();
     * (async () => {
     *     await ok();
     *     (async () => { await ok(); log.push('child'); await gate.promise; log.push('child2') })();
     *     log.push('parent');
     *     await ok();
     *     gate.promise.then(say('handler'));
     *     gate.resolve();
     *     await gate.promise;
     *     log.push('parent2');
     * })();
     */
    @Test
    void o2_aChildBodyAwaitsWhileItsParentRunsOn() throws Exception {
        assertOrder("1 parent 2 child 3 child2 handler parent2 4 5 6 7 8 9", () -> {
            Resolver<Object> gate = Promise.resolver();
            async(() -> {
                await(ok());
                async(() -> {
                    await(ok());
                    log.add("child");
                    await(gate.promise());
                    log.add("child2");
                });
                log.add("parent");
                await(ok());
                gate.promise().tap(say("handler"));
                gate.resolve(0);
                await(gate.promise());
                log.add("parent2");
            });
        });
    }

    /*
     * setImmediate(async () => { log.push('a'); await ok().then(ok); log.push('a2') });
     * setImmediate(() => { log.push('b'); ok().then(say('b2')) });
     * ok().then(say('micro'));
     */
    @Test
    void o2_microtasksDrainBetweenTasks() throws Exception {
        assertOrder("1 micro 2 3 4 5 6 7 8 9 a a2 b b2", () -> {
            test.loop()
                    .execute(() -> async(() -> {
                        log.add("a");
                        await(ok().then(v -> ok()));
                        log.add("a2");
                    }));
            test.loop().execute(() -> {
                log.add("b");
                ok().tap(say("b2"));
            });
            ok().tap(say("micro"));
        });
    }

    /** Runs the script beside the ticks, then alone, where the loop is free to skip rounds that nobody sees. */
    private void assertOrder(String expected, Runnable script) throws Exception {
        test.run(() -> {
            Promise<Object> tick = ok();
            for (int i = 1; i <= 9; i++) {
                tick = tick.tap(say(String.valueOf(i)));
            }
            script.run();
        });
        List<String> events = List.of(expected.split(" "));
        assertThat(log).isEqualTo(events);

        log.clear();
        test.run(script);
        assertThat(log)
                .as("without the ticks")
                .isEqualTo(
                        events.stream().filter(event -> !event.matches("\\d")).toList());
    }

    private CheckedConsumer<Object> say(String event) {
        return outcome -> log.add(event);
    }

    private Promise<Object> ok() {
        return Promise.resolve(0);
    }

    private Promise<Object> bad() {
        return Promise.reject(boom);
    }
}
