package dev.thenable.compiler.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Places where a body can stand, and code within one, that javac compiles in some special way (W1). */
class ShapesTest {
    /** One line, so that the members begin on line 2. */
    private static final String HEAD = "import static dev.thenable.promise.Async.*;"
            + " import static dev.thenable.compiler.rewrite.Witness.*; import dev.thenable.compiler.rewrite.Witness;"
            + " import dev.thenable.promise.*; import io.vavr.*; import java.io.*; import java.util.*;"
            + " @Threadless public class Shape {\n";

    @TempDir
    Path folder;

    @Test
    void bodiesInStaticInitialisers() throws Exception {
        assertThat(run("""
                static final Promise<String> FIELD = async(() -> await(later("field")));
                static final Promise<String> BLOCK;
                static { String word = " block"; BLOCK = async(() -> await(FIELD) + await(later(word))); }
                public static Promise<?> main() { return BLOCK; }
                """)).isEqualTo("field block");
    }

    @Test
    void aFieldInitialiserThatIsCopiedIntoSeveralConstructors() throws Exception {
        assertThat(run("""
                String name;
                final Promise<String> field = async(() -> await(later("<")) + name + await(async(() -> await(later(">")))));
                Shape() { name = "none"; }
                Shape(int number) { name = "n" + number; }
                public static Promise<?> main() { return async(() -> await(new Shape().field) + await(new Shape(1).field)); }
                """)).isEqualTo("<none><n1>");
    }

    @Test
    void bodiesInConstructorsAndInTheArgumentsOfThisAndSuper() throws Exception {
        assertThat(run("""
                final Promise<String> text;
                String own = "c";
                Shape(long number) { this(async(() -> await(later("a")) + number)); }
                Shape(Promise<String> first) { text = async(() -> await(first) + await(later(own))); }
                static class Sub extends Shape { Sub(String word) { super(async(() -> await(later(word)))); } }
                public static Promise<?> main() { return async(() -> await(new Shape(1).text) + await(new Sub("b").text)); }
                """)).isEqualTo("a1cbc");
    }

    @Test
    void bodiesInInterfaces() throws Exception {
        assertThat(run("""
                interface Named {
                    Promise<String> CONSTANT = async(() -> await(later("a")));
                    String name();
                    static Promise<String> shared() { return async(() -> await(CONSTANT) + await(later("b"))); }
                    private Promise<String> own() { return async(() -> await(later(name())) + name()); }
                    default Promise<String> all() { return async(() -> await(shared()) + await(own())); }
                }
                public static Promise<?> main() { Named named = () -> "c"; return named.all(); }
                """)).isEqualTo("abcc");
    }

    @Test
    void bodiesInRecordsAndEnums() throws Exception {
        assertThat(run("""
                record Point(double x, Promise<String> label) {
                    Point { var given = label; label = async(() -> await(given) + await(later("!"))); }
                    Promise<String> show() { return async(() -> x + await(label) + await(later(x))); }
                }
                enum Kind {
                    ONE(async(() -> await(later("one")))) {
                        Promise<String> show() { return async(() -> await(text) + await(later(name()))); }
                    };
                    final Promise<String> text;
                    Kind(Promise<String> text) { this.text = text; }
                    abstract Promise<String> show();
                }
                public static Promise<?> main() { return new Point(1.5, Kind.ONE.show()).show(); }
                """)).isEqualTo("1.5oneONE!1.5");
    }

    @Test
    void bodiesInInnerLocalAndAnonymousClasses() throws Exception {
        assertThat(run("""
                private String outer = "a";
                class Inner { Promise<String> get() { return async(() -> await(later(outer))); } }
                public static Promise<?> main() {
                    return async(() -> {
                        String captured = await(later("b"));
                        class Local {
                            final String given;
                            Local(String given) { this.given = given; }
                            Promise<String> get() { return async(() -> await(later(captured)) + given); }
                        }
                        var anonymous = new Local(await(later("d"))) {
                            Promise<String> get() { return async(() -> await(super.get()) + await(later("e"))); }
                        };
                        return await(new Shape().new Inner().get()) + await(new Local(await(later("c"))).get())
                                + await(anonymous.get());
                    });
                }
                """)).isEqualTo("abcbde");
    }

    @Test
    void aPrivateConstructorWithAWaitInItsArguments() throws Exception {
        assertThat(run("""
                private static final class Closed { final String text; private Closed(String text) { this.text = text; } }
                public static Promise<?> main() {
                    return async(() -> { Closed closed = new Closed(await(later("a"))); return await(later("b")) + closed.text; });
                }
                """)).isEqualTo("ba");
    }

    @Test
    void appendingToTextInAForEachOverAnArray() throws Exception {
        assertThat(run("""
                public static Promise<?> main() {
                    return async(() -> {
                        String text = null;
                        for (String each : new String[] {"a", "b"}) text += await(later(each));
                        return text;
                    });
                }
                """)).isEqualTo("nullab");
    }

    @Test
    void nullAndHalfBuiltObjectsOnTheStack() throws Exception {
        assertThat(run("""
                record R(Object a, long b, Object c) { public String toString() { return "(" + a + " " + b + " " + c + ")"; } }
                public static Promise<?> main() {
                    return async(() -> new R(null, 1, new R(new R(null, await(later(2)), null), 3, await(later("x")))).toString());
                }
                """)).isEqualTo("(null 1 ((null 2 null) 3 x))");
    }

    @Test
    void newInitialisesItsClassBeforeTheArgumentsAndConstructsOnce() throws Exception {
        assertThat(run("""
                static String log = "";
                static Promise<String> argument() { log += " argument"; return later("x"); }
                static class Late { static { log += "class"; } Late(String text) { log += " constructor"; } }
                public static Promise<?> main() { return async(() -> { new Late(await(argument())); return log; }); }
                """)).isEqualTo("class argument constructor");
    }

    @Test
    void localsAndOperandsOfAnInaccessibleClassAndArraysOfIt() throws Exception {
        assertThat(run("""
                public static Promise<?> main() {
                    return async(() -> {
                        var one = secret("a");
                        var many = secrets("b");
                        String first = reveal(secret("c"), secrets("d"), await(later("e")));
                        return reveal(one, many, first);
                    });
                }
                """)).isEqualTo("abcde");
    }

    @Test
    void aReassignedParameterKeepsItsNewValue() throws Exception {
        assertThat(run("""
                public static Promise<?> main() {
                    return scope(tasks -> {
                        String before = await(tasks.fork(() -> await(later("a"))));
                        tasks = null;
                        return before + await(later("b")) + tasks;
                    });
                }
                """)).isEqualTo("abnull");
    }

    @Test
    void aLambdaThatJavacMergesWithOneThatIsNotABody() throws Exception {
        assertThat(run("-g:none", """
                public static Promise<?> main() throws Throwable {
                    Work<Promise<String>> plain = () -> later("a");
                    Promise<Promise<String>> first = Async.<Promise<String>>async(() -> later("a"));
                    Promise<String> second = async(() -> await(later("b")));
                    Promise<String> third = async(() -> await(later("b")));
                    Promise<String> called = plain.call();
                    return async(() -> await(called) + await(await(first)) + await(second) + await(third));
                }
                """)).isEqualTo("aabb");
    }

    @Test
    void aBodyInAFinallyBlockThatJavacCopies() throws Exception {
        assertThat(run("""
                static Promise<String> last = Promise.resolve("");
                static void attempt(int way) {
                    try {
                        if (way == 0) return;
                        if (way == 1) throw new IllegalStateException();
                    } catch (IllegalStateException expected) {
                    } finally {
                        Promise<String> before = last;
                        last = async(() -> await(later("")) + await(before) + way);
                    }
                }
                public static Promise<?> main() { attempt(0); attempt(1); attempt(2); return last; }
                """)).isEqualTo("012");
    }

    @Test
    void methodReferencesThatJavacCompilesToLambdasKeepTheirThreads() throws Exception {
        assertThat(run("""
                static class Base { String get() throws Exception { return waitOnThread("x"); } }
                static class Sub extends Base { Promise<String> start() { return Async.<String>async((Work<String>) super::get); } }
                static Promise<String> varargs() { return Async.<String>async((Work<String>) Witness::waitOnThread); }
                public static Promise<?> main() { return async(() -> await(new Sub().start()) + await(varargs()) + await(later("."))); }
                """)).isEqualTo("thread1thread0.");
    }

    @Test
    void eachBranchOfAConditionalOrASwitchIsABody() throws Exception {
        assertThat(run("""
                static Promise<String> either(boolean first) {
                    return Async.<String>async(first ? () -> { return await(later("a")); } : () -> { return await(later("b")); });
                }
                static Promise<Void> any(int which, List<String> out) {
                    return async(switch (which) {
                        case 0 -> () -> { out.add(await(later("c"))); };
                        default -> () -> { out.add(await(later("d"))); };
                    });
                }
                public static Promise<?> main() {
                    return async(() -> {
                        List<String> out = new ArrayList<>();
                        await(any(0, out));
                        await(any(1, out));
                        return await(either(true)) + await(either(false)) + out;
                    });
                }
                """)).isEqualTo("ab[c, d]");
    }

    @Test
    void aBodyBehindACast() throws Exception {
        assertThat(run("""
                static String log = "";
                public static Promise<?> main() {
                    return async(() -> {
                        await(async((CheckedRunnable) () -> log += await(later("a"))));
                        await(async((CheckedRunnable & Serializable) () -> log += await(later("b"))));
                        await(async((CheckedRunnable) (Object) (CheckedRunnable) () -> log += await(later("c"))));
                        return log + await(async((Work<String> & Serializable) () -> await(later("d"))));
                    });
                }
                """)).isEqualTo("abcd");
    }

    @Test
    void workThatIsPassedAsARunnableGivesNoValue() throws Exception {
        assertThat(run("""
                public static Promise<?> main() { return async((CheckedRunnable) (Work<String>) () -> "dropped"); }
                """)).isNull();
    }

    @Test
    void w3_aForEachSuspendsHoweverItsBodyHandsItTheStream() throws Exception {
        assertThat(run("""
                static dev.thenable.stream.AsyncStream<String> of(String word) {
                    return dev.thenable.stream.AsyncStream.generate(out -> out.emit(await(later(word))));
                }
                public static Promise<?> main() {
                    return async(() -> {
                        String text = "";
                        Iterable<String> kept = of("a").awaitEach();
                        for (String each : kept) text += each;
                        for (boolean live : new boolean[] {true, false})
                            for (String each : live ? of("b").awaitEach() : List.of("c")) text += each;
                        return text;
                    });
                }
                """)).isEqualTo("abc");
    }

    @Test
    void w3_anIteratorNeverSuspendsItsBodyInsideSynchronized() throws Exception {
        assertThat(run("""
                public static Promise<?> main() {
                    return async(() -> {
                        var items = dev.thenable.stream.AsyncStream.generate(out -> out.emit(await(later(1)))).awaitEach().iterator();
                        try {
                            synchronized (Shape.class) { return items.hasNext(); }
                        } catch (IllegalStateException refused) {
                            return await(later("refused"));
                        }
                    });
                }
                """)).isEqualTo("refused");
    }

    @Test
    void aSerializableLambdaBesideTheBodyOfAScopeStillDeserialises() throws Exception {
        assertThat(run("""
                @SuppressWarnings("unchecked")
                public static Promise<?> main() throws Exception {
                    String word = "a";
                    CheckedFunction1<String, String> plain = text -> text + word;
                    var bytes = new ByteArrayOutputStream();
                    try (var out = new ObjectOutputStream(bytes)) { out.writeObject(plain); }
                    var copy = (CheckedFunction1<String, String>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
                    return scope(tasks -> copy.apply(await(later("b"))) + word);
                }
                """)).isEqualTo("baa");
    }

    @Test
    void aBodyWhoseJumpsOutgrowSixteenBitsBesideAMethodOfManyVariables() throws Exception {
        StringBuilder many = new StringBuilder("static void many() {");
        for (int i = 0; i < 1000; i++) {
            many.append("long v").append(i).append(" = 1;");
        }
        assertThat(run(bodyOfWaits(500) + many + "}")).isEqualTo(500);
    }

    @Test
    void aBodyTooLargeForAMethodIsRefusedAtItsLine() throws Exception {
        byte[] type = bytesOf(Compilation.plain(folder, "Shape", HEAD + bodyOfWaits(1500) + "}", "-g"), "Shape");

        assertThatThrownBy(() -> ClassRewriter.rewrite(type, new Facts(Set.of()), (line, warning) -> {}))
                .isInstanceOfSatisfying(
                        RewriteException.class,
                        error -> assertThat(error.line()).isEqualTo(3))
                .hasMessageContaining("64 KB");
    }

    private static String bodyOfWaits(int count) {
        return "public static Promise<?> main() {\nreturn async(() -> { int sum = 0; Integer one = 1;\n"
                + "sum += await(later(one));\n".repeat(count) + "return sum; }); }\n";
    }

    private record Facts(Set<SourceFacts.Reference> methodReferenceBodies) implements SourceFacts {
        @Override
        public boolean mayCastTo(String internalName) {
            return true;
        }
    }

    private static byte[] bytesOf(Compilation compilation, String name) throws IOException {
        return Files.readAllBytes(compilation.classes().resolve(name + ".class"));
    }

    private Object run(String members) throws Exception {
        return run("-g", members);
    }

    private Object run(String debugOption, String members) throws Exception {
        return run(Compilation.rewritten(folder, "Shape", HEAD + members + "}", debugOption));
    }

    private static Object run(Compilation compilation) throws Exception {
        try (URLClassLoader loader = compilation.newLoader()) {
            compilation.verifyAll(loader);
            return Witness.run(() ->
                    (Promise<?>) loader.loadClass("Shape").getMethod("main").invoke(null));
        }
    }
}
