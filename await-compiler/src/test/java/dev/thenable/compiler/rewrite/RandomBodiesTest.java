package dev.thenable.compiler.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random programs do the same as state machines as they do on threads (W1, W2). A seed always gives the same one. */
class RandomBodiesTest {
    private static final int BATCH = 25;
    private static final List<String> DEBUG_OPTIONS = List.of("-g", "-g:source,lines", "-g:none");

    private static final String IMPORTS = """
            import static dev.thenable.promise.Async.*;
            import dev.thenable.compiler.rewrite.Probe;
            import dev.thenable.compiler.rewrite.Probe.*;
            import dev.thenable.promise.*;
            import dev.thenable.stream.AsyncStream;
            """;

    @TempDir
    Path folder;

    static IntStream fewBatches() {
        // Batch 39 has a null local that passes a wait with many locals and then one with few.
        return IntStream.concat(IntStream.range(0, 200 / BATCH - 1), IntStream.of(39));
    }

    static IntStream manyBatches() {
        return IntStream.range(0, 100_000 / BATCH);
    }

    @ParameterizedTest
    @MethodSource("fewBatches")
    void w2_hundredsOfProgramsLogTheSameBothWays(int batch) throws Exception {
        compare(batch);
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("manyBatches")
    void w2_aHundredThousandProgramsLogTheSameBothWays(int batch) throws Exception {
        compare(batch);
    }

    private void compare(int batch) throws Exception {
        int firstSeed = batch * BATCH;
        List<String> programs = IntStream.range(firstSeed, firstSeed + BATCH)
                .mapToObj(RandomBodiesTest::program)
                .toList();
        String type = "@SuppressWarnings(\"thenable\") public class Batch {\n" + String.join("", programs) + "}";
        String debug = DEBUG_OPTIONS.get(batch % DEBUG_OPTIONS.size());

        List<Probe.Run> threaded = run(Compilation.plain(folder, "Batch", IMPORTS + type, debug), firstSeed);
        List<Probe.Run> threadless =
                run(Compilation.rewritten(folder, "Batch", IMPORTS + "@Threadless " + type, debug), firstSeed);

        for (int i = 0; i < BATCH; i++) {
            String program = programs.get(i);
            assertThat(threadless.get(i).log())
                    .as(program)
                    .isEqualTo(threaded.get(i).log());
            assertThat(threaded.get(i).stepsOnLoopThread()).as(program).isZero();
            assertThat(threadless.get(i).stepsElsewhere()).as(program).isZero();
            assertThat(threadless.get(i).stepsOnLoopThread())
                    .as(program)
                    .isEqualTo(threaded.get(i).stepsElsewhere());
        }
        assertThat(threadless.stream().mapToInt(Probe.Run::stepsOnLoopThread).sum())
                .isGreaterThan(BATCH);
    }

    private static String program(int seed) {
        return "public static java.util.function.Function<Probe, Promise<?>> seed" + seed + "() {\nreturn p -> "
                + new RandomStatements(new Dice(seed)).promise(Names.ValueType.OBJECT, Names.NONE) + ";\n}\n";
    }

    @SuppressWarnings("unchecked")
    private static List<Probe.Run> run(Compilation compilation, int firstSeed) throws Exception {
        List<Probe.Run> runs = new ArrayList<>();
        try (URLClassLoader loader = compilation.newLoader()) {
            compilation.verifyAll(loader);
            for (int seed = firstSeed; seed < firstSeed + BATCH; seed++) {
                Object program =
                        loader.loadClass("Batch").getMethod("seed" + seed).invoke(null);
                runs.add(Probe.run(seed, (Function<Probe, Promise<?>>) program));
            }
        }
        return runs;
    }
}
