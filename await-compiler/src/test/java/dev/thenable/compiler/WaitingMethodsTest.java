package dev.thenable.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A wait through another file's method, or through an override. */
class WaitingMethodsTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void w3_aHelperInAnotherFileIsRefusedWhicheverIsCompiledFirst(boolean helperFirst) throws IOException {
        String helper = """
                class Helper {
                    static void direct() { Promise.resolve().join(); }
                    static void back() { A.forth(); }
                    static void quick() {}
                    static Promise<Void> fixed() { return async(() -> { await(Promise.resolve()); }); }
                }
                """;
        Javac javac = new Javac(dir);
        if (helperFirst) {
            javac.source("Helper", helper);
        }
        javac.source("A", """
                @Threadless class A {
                    static void forth() { Helper.direct(); }
                    class Inner {}
                    Object o = async(() -> {
                        Helper.direct(); // error: direct() waits
                        Helper.back(); // error: back() waits
                        Helper.quick();
                        await(Helper.fixed());
                        await(Promise.blocking(() -> Helper.direct()));
                    });
                }
                """);
        javac.source("Helper", helper).compile();
        assertThat(javac.files()).containsExactly("Helper.class");
    }

    @Test
    void w3_anOverrideIsRefusedIfAllWaitAndWarnedOfIfSomeDo() throws IOException {
        new Javac(dir).source("A", """
                @Threadless class A {
                    <T extends Only> void m(Only only, T bound, Mixed mixed, Slow slow, Quick quick, Base base, Heir heir,
                            Adopted adopted, Lambda lambda, Stubbed stubbed, Shut shut, Runnable task, Loop loop) {
                        async(() -> {
                            only.go(); // error: go() waits
                            bound.go(); // error: go() waits
                            slow.go(); // error: go() waits
                            adopted.go(); // error: go() waits
                            lambda.go(); // error: go() waits
                            try (shut) {} // error: await that in finally
                            mixed.go(); // warning: may run an override that waits
                            Quick.through(mixed); // warning: may run an override that waits
                            base.go(); // warning: may run an override that waits
                            stubbed.go(); // warning: may run an override that waits
                            heir.viaSuper(); // error: viaSuper() waits
                            heir.go();
                            heir.viaThis();
                            quick.go();
                            task.run();
                            loop.go();
                        });
                    }
                    @SuppressWarnings("thenable") void quiet(Mixed mixed) { async(() -> mixed.go()); }
                }
                """).source("Others", """
                interface Only { void go(); }
                class Waits { static void now() { Promise.resolve().join(); } }
                class Sole implements Only { public void go() { Waits.now(); } }
                interface Mixed { void go(); }
                class Slow implements Mixed, Runnable { public void go() { Waits.now(); } public void run() { go(); } }
                class Quick implements Mixed { public void go() {} static void through(Mixed m) { m.go(); } }
                class Base { public void go() { Waits.now(); } }
                class Heir extends Base { public void go() {} void viaSuper() { super.go(); } void viaThis() { go(); } }
                interface Adopted { void go(); }
                class Adopter extends Base implements Adopted {}
                interface Lambda { void go(); Lambda ONE = () -> Waits.now(), TWO = Waits::now; }
                interface Stubbed { void go(); Stubbed NONE = () -> {}; }
                class Real implements Stubbed { public void go() { Waits.now(); } }
                interface Shut extends AutoCloseable { void close(); }
                class Shutter implements Shut { public void close() { Waits.now(); } }
                interface Loop { void go(); }
                record Wrapper(Loop inner) implements Loop { public void go() { inner.go(); } }
                """).compile();
    }

    @Test
    void w3_anInterfaceFromAnotherCompilationMayHaveOtherImplementations() throws IOException {
        new Javac(dir)
                .source("Limiter", "interface Limiter { void acquire(); }")
                .compile();
        Javac javac = new Javac(dir).source("A", """
                @Threadless class A implements Limiter {
                    public void acquire() { Promise.resolve().join(); }
                    void m(Limiter limiter) {
                        async(() -> limiter.acquire()); // warning: may run an override that waits
                    }
                }
                """);
        javac.options.set(javac.options.indexOf("-cp") + 1, Javac.LIBRARY + File.pathSeparator + javac.classes);
        assertThat(javac.compile().files()).contains("A.class");
    }

    @Test
    void w3_aHelperThatEmitsIsToldToReturnItsItems() throws IOException {
        new Javac(dir).source("A", """
                @Threadless class A {
                    void one(Emitter<Integer> out) throws Exception { out.emit(await(Promise.resolve(1))); }
                    void two(Emitter<Integer> out) throws Exception { one(out); }
                    Object o = AsyncStream.<Integer>generate(out -> {
                        one(out); // error: return its items as an AsyncStream
                        two(out); // error: return its items as an AsyncStream
                    });
                }
                """).compile();
    }
}
