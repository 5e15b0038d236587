package dev.thenable.io;

import static dev.thenable.io.Inputs.readerOf;
import static dev.thenable.promise.Async.async;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.io.internal.LineDecoder;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import dev.thenable.testing.ChildJvm;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Option;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.MalformedInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class FramingTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    @Test
    void n1_inputCutAnywhereWithTimeoutsAtRandomGivesTheSameLinesAndFrames() {
        byte[] input = "\uFEFFé😀\r\n\n\r\n\u0000\n\r日a\rb\r\nlast".getBytes(UTF_8);
        var random = new Random(15);
        int[] timeouts = {0};
        for (int first = 0; first <= input.length; first++) {
            for (int second = first; second <= input.length; second++) {
                AsyncStream<byte[]> pieces = AsyncStream.from(List.of(
                                Arrays.copyOfRange(input, 0, first),
                                Arrays.copyOfRange(input, first, second),
                                Arrays.copyOfRange(input, second, input.length)))
                        .mapConcurrent(
                                1,
                                piece -> Promise.sleep(ofMillis(random.nextInt(4)))
                                        .map(slept -> piece));
                AsyncReader reader = AsyncReader.of(pieces);
                Supplier<Promise<String>> line = () -> reader.readLine().map(read -> read.getOrElse("the end"));
                Supplier<Promise<String>> frame = () -> reader.readExactly(6).map(bytes -> new String(bytes, UTF_8));

                List<String> read = async(
                                test.loop(),
                                () -> Stream.of(line, line, line, frame, line, line, line)
                                        .map(call -> retryingTimeouts(call, random, timeouts))
                                        .toList())
                        .join();

                assertThat(read).containsExactly("é😀", "", "", "\u0000\n\r日", "a\rb", "last", "the end");
            }
        }
        assertThat(timeouts[0]).isGreaterThan(100);
    }

    private static String retryingTimeouts(Supplier<Promise<String>> call, Random random, int[] timeouts) {
        while (true) {
            String read = call.get()
                    .timeout(ofMillis(random.nextInt(3)))
                    .catchError(error -> {
                        assertThat(error).isInstanceOf(TimeoutException.class);
                        return null;
                    })
                    .join();
            if (read != null) {
                return read;
            }
            timeouts[0]++;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "UTF-16LE", "UTF-32BE", "GB18030"})
    void textAsPeopleSaveItReadsAsItDoesFromAFile(String name, @TempDir Path dir) throws IOException {
        Charset charset = Charset.forName(name);
        for (String text :
                List.of("", "é\n\n\u0A0A\u0100\n", "\uFEFFé\r\n\r\n😀", "é\r\rb\r", "\uFEFF", "a\n\uFEFFb")) {
            byte[] bytes = text.getBytes(charset);
            if (charset.equals(UTF_16) && text.startsWith("\uFEFF")) {
                bytes = text.getBytes(UTF_16LE); // as Notepad saves it
            }
            List<String> expected = AsyncFiles.lines(Files.write(dir.resolve("text"), bytes), charset)
                    .toList()
                    .join();
            for (int piece = 1; piece <= bytes.length + 1; piece += 2) {
                assertThat(readerOf(bytes, piece)
                                .lines(charset.newDecoder())
                                .toList()
                                .join())
                        .isEqualTo(expected);
                if (!text.endsWith("\r")) {
                    assertThat(lineByLine(readerOf(bytes, piece), charset)).isEqualTo(expected);
                }
            }
        }
    }

    @Test
    void readLineEndsALineWhereItsCharsetDecodesAnLf() {
        Charset ebcdic = Charset.forName("IBM037");
        byte[] withBothLineFeeds = {(byte) 0x81, 0x25, (byte) 0x82, 0x15, (byte) 0x83};

        assertThat(lineByLine(readerOf(withBothLineFeeds, 100), ebcdic)).containsExactly("a", "b", "c");
    }

    @Test
    void n1_inEveryCharsetTheBytesAfterALineStayUnread() {
        List<String> misread = new ArrayList<>();
        for (Charset charset : Charset.availableCharsets().values()) {
            if (charset.canEncode() && charset.newEncoder().canEncode("ab\r\n")) {
                byte[] text = "a\r\n\nb\n".getBytes(charset);
                AsyncReader reader = readerOf(Arrays.copyOf(text, text.length + 3), 100);
                List<String> lines = Stream.generate(
                                () -> reader.readLine(charset, 100).join().getOrElse("the end"))
                        .limit(3)
                        .toList();
                if (!lines.equals(List.of("a", "", "b"))
                        || reader.chunks().toList().join().stream()
                                        .mapToInt(rest -> rest.length)
                                        .sum()
                                != 3) {
                    misread.add(charset + " " + lines);
                }
            }
        }
        assertThat(misread).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ISO-2022-JP", "x-IBM939", "UTF-16"})
    void n1_aLineThatWasGivenUpHalfWayIsReadWholeInACharsetThatKeepsState(String name) {
        Charset charset = Charset.forName(name);
        AsyncReader reader = readerOf("abc日本語日本語\r\nd".getBytes(charset), 1);

        assertRejects(IOException.class, reader.readLine(charset, 11));
        assertThat(lineByLine(reader, charset)).containsExactly("abc日本語日本語", "d");
    }

    private static List<String> lineByLine(AsyncReader reader, Charset charset) {
        return AsyncStream.pull(() -> reader.readLine(charset, 100), Promise::resolve)
                .toList()
                .join();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 100})
    void n1_aLinePastItsLimitFailsAndStaysUnread(int piece) {
        AsyncReader reader = readerOf("éé\r\néée\n".getBytes(UTF_8), piece);

        assertThat(reader.readLine(UTF_8, 4).join()).containsExactly("éé");
        assertThat(assertRejects(IOException.class, reader.readLine(UTF_8, 4))).hasMessageContaining("4 bytes");
        assertThat(reader.readLine(UTF_8, Integer.MAX_VALUE).join()).containsExactly("éée");
    }

    @Test
    void n1_anEndlessLineFailsAtTheDefaultLimit() {
        Supplier<AsyncReader> endless =
                () -> AsyncReader.of(AsyncStream.from(Collections.nCopies(Integer.MAX_VALUE, new byte[1 << 20])));

        assertThat(assertRejects(Throwable.class, endless.get().readLine()))
                .hasMessageContaining((64 << 20) + " bytes");
        assertThat(assertRejects(Throwable.class, endless.get().lines().toList()))
                .hasMessageContaining((64 << 20) + " bytes");
    }

    @Test
    void theLimitOfAStreamOfLinesCountsBytesWhereverTheyWereCut() {
        byte[] bytes = "éééé\nééééa\n".getBytes(UTF_8);
        IOException tooLong = new IOException();
        for (int piece = 1; piece <= 7; piece++) {
            var decoder = new LineDecoder(UTF_8.newDecoder(), 0, 8, new LineDecoder.Faults() {
                @Override
                public IOException lineTooLong() {
                    return tooLong;
                }

                @Override
                public IOException badBytes(CharacterCodingException error, long offset) {
                    return error;
                }
            });
            List<String> lines = new ArrayList<>();
            ByteBuffer window = ByteBuffer.wrap(bytes).limit(0);
            while (window.limit() < bytes.length && decoder.error() == null) {
                decoder.lines(window.limit(Math.min(bytes.length, window.limit() + piece)), false)
                        .forEachRemaining(lines::add);
            }

            assertThat(lines).containsExactly("éééé");
            assertThat(decoder.error()).isSameAs(tooLong);
        }
    }

    @Test
    void badBytesNameTheirOffsetAndCanBeReadInAnotherCharset() {
        AsyncReader reader = readerOf("ok\ncafé\n".getBytes(ISO_8859_1), 3);
        reader.readLine().join();

        assertThat(assertRejects(MalformedInputException.class, reader.readLine()))
                .hasMessageContaining("not valid UTF-8 at byte offset 6");
        assertThat(reader.readLine(ISO_8859_1, 10).join()).containsExactly("café");
    }

    @Test
    void s1_badBytesFailAStreamAfterItsGoodLinesUnlessTheDecoderReplacesThem() {
        byte[] bytes = "ok\ncafé\n".getBytes(ISO_8859_1);
        List<String> seen = new ArrayList<>();

        assertThat(assertRejects(Throwable.class, readerOf(bytes, 100).lines().forEach(seen::add)))
                .hasMessageContaining("byte offset 6");
        assertThat(seen).containsExactly("ok");
        assertThat(readerOf(bytes, 100)
                        .lines(UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE))
                        .toList()
                        .join())
                .containsExactly("ok", "caf\uFFFD");
    }

    @Test
    void aShortInputFailsReadExactlyAndStaysUnread() {
        AsyncReader reader = readerOf("abc");

        assertThat(assertRejects(EOFException.class, reader.readExactly(4))).hasMessageContaining("3 of the 4");
        assertThat(reader.readExactly(3).join()).isEqualTo("abc".getBytes(UTF_8));
        assertThat(reader.readExactly(0).join()).isEmpty();
        assertThat(reader.readLine().join()).isEqualTo(Option.none());
    }

    @Test
    void framesOfAnySizeFollowEachOther() {
        var random = new Random(1);
        byte[] input = new byte[4 << 20];
        random.nextBytes(input);
        AsyncReader reader = readerOf(input, 50_001);
        ByteBuffer output = ByteBuffer.allocate(input.length);
        while (output.remaining() > 1 << 20) {
            output.put(
                    reader.readExactly(random.nextInt(1 << random.nextInt(21))).join());
        }
        reader.chunks().forEach(output::put).join();

        assertThat(Arrays.mismatch(output.array(), input)).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, Integer.MIN_VALUE, (1 << 30) + 1, Integer.MAX_VALUE})
    void aSenselessCountIsRefused(int count) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> readerOf("").readExactly(count))
                .withMessageContainingAll("" + count, "1 GiB");
    }

    @Test
    void aHugeCountCostsMemoryOnlyAsBytesArrive() throws Exception {
        assertThat(ChildJvm.run(ClaimsAGibibyte.class, List.of("-Xmx32m"), ofSeconds(50)))
                .contains("ended after 100000 of");
    }

    static final class ClaimsAGibibyte {
        public static void main(String[] args) {
            System.out.println(readerOf(new byte[100_000], 1_000)
                    .readExactly(1 << 30)
                    .settled()
                    .join());
        }
    }
}
