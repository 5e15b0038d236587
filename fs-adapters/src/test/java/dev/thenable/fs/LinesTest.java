package dev.thenable.fs;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.charset.MalformedInputException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class LinesTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"é\n\nb\n", "é\r\n\r\nb\r\n", "é\r\rb\r", "\uFEFFé\r\n\r\nb", "é\n\nb", "é\n\rb"})
    void textGivesTheSameLinesHoweverItWasSaved(String text) throws IOException {
        assertThat(linesOf(text, UTF_8)).containsExactly("é", "", "b");
    }

    @Test
    void onlyOneLeadingByteOrderMarkIsDropped() throws IOException {
        assertThat(linesOf("", UTF_8)).isEmpty();
        assertThat(linesOf("\uFEFF", UTF_8)).isEmpty();
        assertThat(linesOf("\uFEFF\n", UTF_8)).containsExactly("");
        assertThat(linesOf("\uFEFF\uFEFFa\n\uFEFF", UTF_8)).containsExactly("\uFEFFa", "\uFEFF");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\r\n", "\r\r", "\n\r", "\r\n\n", "😀", "\r\uFEFF"})
    void anythingMayStraddleTheEdgeOfABuffer(String middle) throws IOException {
        for (int before = 8186; before <= 8193; before++) {
            for (String after : List.of("", "y")) {
                String text = "x".repeat(before) + middle + after;
                assertThat(linesOf(text, UTF_8)).isEqualTo(text.lines().toList());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "UTF-16LE", "UTF-32BE", "GB18030"})
    void randomTextSplitsAsStringLinesDoes(String charset) throws IOException {
        var random = new Random(charset.hashCode());
        List<String> pieces = List.of("\n", "\r", "\r\n", "a", "é", "日本", "😀");
        var text = new StringBuilder();
        while (text.length() < 500_000) {
            text.append(random.nextInt(30_000) == 0 ? "long".repeat(30_000) : pieces.get(random.nextInt(7)));
        }

        assertThat(linesOf(text.toString(), Charset.forName(charset)))
                .isEqualTo(text.toString().lines().toList());
    }

    @Test
    void badBytesNameFileAndCharsetAfterTheGoodLines() throws IOException {
        Path file = Files.write(dir.resolve("latin1"), ("good\n".repeat(5_000) + "café\nlost\n").getBytes(ISO_8859_1));
        List<String> seen = new ArrayList<>();

        assertThat(assertRejects(
                        MalformedInputException.class, AsyncFiles.lines(file).forEach(seen::add)))
                .hasMessageStartingWith(file + ": not valid UTF-8 at byte offset 25003.");
        assertThat(seen).hasSize(5_000).containsOnly("good");
    }

    @Test
    void s1_noLineFollowsBadBytesInTheMiddleOfALargeRead() throws IOException {
        String text = "good\n".repeat(30_000) + "café\n" + "lost\n".repeat(30_000);
        Path file = Files.write(dir.resolve("latin1"), text.getBytes(ISO_8859_1));
        List<String> seen = new ArrayList<>();

        assertThat(assertRejects(
                        MalformedInputException.class, AsyncFiles.lines(file).forEach(seen::add)))
                .hasMessageContaining("at byte offset 150003.");
        assertThat(seen).hasSize(30_000).containsOnly("good");
    }

    @Test
    void characterCutShortByTheEndOfTheFileIsBadBytes() throws IOException {
        Path file = Files.write(dir.resolve("cut"), new byte[] {'a', (byte) 0xC3});

        assertRejects(MalformedInputException.class, AsyncFiles.lines(file).toList());
    }

    @Test
    @Tag("large")
    void lineOf64MiBIsTheLongest() throws IOException {
        Path file = dir.resolve("long");
        try (var sparse = new RandomAccessFile(file.toFile(), "rw")) {
            sparse.seek(64 << 20);
            sparse.write('\n');
            sparse.setLength(sparse.length() + (64 << 20) + 1);
        }
        List<Integer> lengths = new ArrayList<>();

        assertThat(assertRejects(
                        FileSystemException.class,
                        AsyncFiles.lines(file).map(String::length).forEach(lengths::add)))
                .hasMessageContainingAll(file.toString(), "64 MiB", "chunks");
        assertThat(lengths).containsExactly(64 << 20);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void endlessFileIsRefusedAsLinesAndReadAsChunks() {
        Path endless = Path.of("/dev/zero");

        assertThat(assertRejects(Throwable.class, AsyncFiles.lines(endless).toList()))
                .hasMessageContainingAll("/dev/zero", "chunks");
        assertThat(AsyncFiles.chunks(endless).take(3).toList().join()).hasSize(3);
    }

    @Test
    @Tag("large")
    void reads200MiBInA64MiBHeap() throws Exception {
        assertReadInSmallHeap(200);
    }

    @Test
    @Tag("slow")
    @Timeout(600)
    void reads2GiBInA64MiBHeap() throws Exception {
        assertReadInSmallHeap(2048);
    }

    private void assertReadInSmallHeap(int mebibytes) throws Exception {
        Path file = dir.resolve("large");
        byte[] mebibyte = ("x".repeat(63) + "\n").repeat(16_384).getBytes(UTF_8);
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int i = 0; i < mebibytes; i++) {
                out.write(mebibyte);
            }
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("jdk.module.path", "")
                + System.getProperty("path.separator")
                + System.getProperty("java.class.path");
        Path output = dir.resolve("output");
        Process child = new ProcessBuilder(java, "-Xmx64m", "-cp", classPath, Count.class.getName(), file.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            child.waitFor();
        } finally {
            child.destroyForcibly();
        }
        assertThat(Files.readString(output)).endsWith("chars: " + 63L * 16_384 * mebibytes);
    }

    static final class Count {
        public static void main(String[] args) {
            long[] chars = {0};
            AsyncFiles.lines(Path.of(args[0]))
                    .forEach(line -> chars[0] += line.length())
                    .join();
            System.out.print("chars: " + chars[0]);
        }
    }

    private List<String> linesOf(String text, Charset charset) throws IOException {
        return AsyncFiles.lines(Files.write(dir.resolve("text"), text.getBytes(charset)), charset)
                .toList()
                .join();
    }
}
