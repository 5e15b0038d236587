package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Option;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each piece of a pipeline sees the context in which it was written, whoever reads. */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class StreamContextTest extends StreamFixture {
    private final AsyncLocal<String> tenant = AsyncLocal.create();

    private <T> T as(String name, Supplier<T> code) {
        return tenant.callWith(name, code::get);
    }

    private boolean note(String place) {
        return log.add(place + " " + tenant.get());
    }

    private AsyncStream<String> rows() {
        return AsyncStream.generate(out -> {
            try {
                while (true) {
                    out.emit(tenant.get());
                    await(Promise.sleep(ofMillis(5)));
                }
            } finally {
                note("finally");
            }
        });
    }

    @Test
    void t5_aGeneratorKeepsItsContextAsItsReadersChange() {
        inBody(() -> {
            var rows = as("acme", this::rows);
            assertThat(await(as("other", rows::next))).containsExactly("acme");
            assertThat(await(rows.next())).containsExactly("acme");
            assertThat(await(as("third", () -> rows.take(2).toList()))).containsExactly("acme", "acme");
            assertThat(log).containsExactly("finally acme");
        });
    }

    @Test
    void t5_whatWasWrittenInNoContextSeesNone() {
        inBody(() -> {
            var rows = rows().take(1).map(row -> row + " " + tenant.get());
            assertThat(await(as("other", rows::next))).containsExactly("null null");
            await(as("other", rows::closeAsync));
            assertThat(log).containsExactly("finally null");
        });
    }

    @Test
    void t5_eachOperatorHasItsOwnAndTheReadersFunctionHasTheReaders() {
        inBody(() -> {
            var source = as(
                    "a",
                    () -> AsyncStream.pull(
                            () -> after(1, Option.when(pulls++ == 0 && note("pull"), 1)),
                            () -> Promise.resolve(note("close"))));
            var mapped = as("b", () -> source.map(n -> note("map")));
            var filtered = as("c", () -> mapped.filter(n -> note("filter")));
            var taken = as("d", () -> filtered.takeWhile(n -> note("takeWhile")));
            var flat = as("e", () -> taken.flatMap(n -> AsyncStream.from(List.of(note("flatMap")))));
            var ordered = as("f", () -> flat.mapConcurrent(2, n -> after(1, n).map(late -> note("mapConcurrent"))));
            var unordered = as("g", () -> ordered.mapUnordered(2, n -> after(1, note("mapUnordered"))));
            await(as("h", () -> unordered.forEachThen(n -> after(1, note("forEachThen")))));
            await(as("i", () -> AsyncStream.from(List.of(1)).fold(true, (all, n) -> note("fold"))));
        });

        assertThat(log)
                .containsExactlyInAnyOrder(
                        "pull a",
                        "close a",
                        "map b",
                        "filter c",
                        "takeWhile d",
                        "flatMap e",
                        "mapConcurrent f",
                        "mapUnordered g",
                        "forEachThen h",
                        "fold i");
    }

    @Test
    void t5_soDoesTheCodeBehindAJavaStream() {
        inBody(() -> {
            var source = as(
                    "acme",
                    () -> AsyncStream.from(Stream.of(1).map(n -> note("map")).onClose(() -> note("close"))));
            await(as("other", source::toList));
            assertThat(log).containsExactly("map acme", "close acme");
        });
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void t5_cleanupAfterATimeoutRunsInTheWritersContext() {
        inBody(() -> {
            var rows = as("acme", this::rows);
            assertThat(errorOf(as("other", () -> rows.toList().timeout(ofMillis(12)))))
                    .isInstanceOf(TimeoutException.class);
            await(rows.closeAsync());
            assertThat(log).containsExactly("finally acme");
        });
    }

    @Test
    void t5_soDoesCleanupWhenTheLoopCloses() {
        inBody(() -> await(as("other", as("acme", this::rows)::next)));

        test.loop().close();

        assertThat(log).containsExactly("finally acme");
    }
}
