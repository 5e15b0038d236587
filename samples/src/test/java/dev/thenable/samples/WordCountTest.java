package dev.thenable.samples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WordCountTest {
    @TempDir
    Path dir;

    @Test
    void printsTheTopWordsOfTheWholeTreeWithTiesBySpelling() throws IOException {
        write("one.txt", "The dog saw the cat.");
        write("deep/er/two.txt", "THE cat, the dog; a bird");

        Run run = Run.piped("wordcount", dir, "--top", 3);

        assertThat(run.lines()).containsExactly("4 the", "2 cat", "2 dog", "words: 11 distinct: 6 files: 2 skipped: 0");
        assertThat(run.err()).isEmpty();
        assertThat(run.exitCode()).isZero();
    }

    @Test
    void countsEveryWordOfManyFilesOnce() throws IOException {
        var random = new Random(7);
        Map<String, Integer> written = new TreeMap<>();
        for (int file = 0; file < 300; file++) {
            var text = new StringBuilder();
            for (int left = random.nextInt(50); left > 0; left--) {
                String word = "w" + (char) ('a' + random.nextInt(26));
                written.merge(word, 1, Integer::sum);
                text.append(word).append(' ');
            }
            write(file % 7 + "/" + file, text.toString());
        }

        assertThat(Run.piped("wordcount", dir, "--top", 100).lines())
                .hasSize(written.size() + 1)
                .containsAll(written.keySet().stream()
                        .map(word -> written.get(word) + " " + word)
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"café\nCafé\n", "\uFEFFcafé\r\nCafé\r\n", "café\rCafé", "cafe\u0301\u00A0CAFÉ"})
    void textCountsTheSameHoweverItWasSaved(String text) throws IOException {
        write("menu.txt", text);

        assertThat(Run.piped("wordcount", dir).lines())
                .containsExactly("2 café", "words: 2 distinct: 1 files: 1 skipped: 0");
    }

    @Test
    void binaryAndUnreadableFilesAreNamedAndSkipped() throws IOException {
        write("good.txt", "kept");
        Path binary = write("program", "ELF\0\0lost");
        Path latin1 = Files.writeString(dir.resolve("latin1.txt"), "café lost", ISO_8859_1);
        Path huge = dir.resolve("huge.log");
        try (var sparse = new RandomAccessFile(huge.toFile(), "rw")) {
            sparse.setLength(2L << 30);
        }

        Run run = Run.piped("wordcount", dir);

        assertThat(run.lines()).containsExactly("1 kept", "words: 1 distinct: 1 files: 1 skipped: 3");
        assertThat(run.err())
                .hasLineCount(3)
                .contains(binary + ": binary", latin1 + ": binary, or text that is not UTF-8", huge + ": larger than");
        assertThat(run.exitCode()).isZero();
    }

    @Test
    void outputIsUtf8EvenWithNoLocale() throws Exception {
        write("menu.txt", "café");
        var command = new ProcessBuilder(SampleJvm.command(Samples.class, "wordcount", dir.toString()));
        command.environment().put("LC_ALL", "C");

        Process process = command.redirectErrorStream(true).start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).contains("1  café");
        assertThat(process.waitFor()).isZero();
    }

    @Test
    void deniedAccessIsPutInWords() {
        assertThat(FileTree.reasonFor(new AccessDeniedException("secret"))).isEqualTo("permission denied");
    }

    @Test
    void charsetOptionReadsOtherEncodings() throws IOException {
        Files.writeString(dir.resolve("notepad.txt"), "\uFEFFcafé", UTF_16LE);

        assertThat(Run.piped("wordcount", dir, "--charset", "UTF-16").lines()).startsWith("1 café");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void dirMayBeALinkButLinksInsideAreSkipped() throws IOException {
        Path real = write("real/file.txt", "once").getParent();
        Files.createSymbolicLink(real.resolve("cycle\033[2J"), real);
        Path link = Files.createSymbolicLink(dir.resolve("link"), real);

        Run run = Run.piped("wordcount", link);

        assertThat(run.lines()).startsWith("1 once");
        assertThat(run.err().lines()).containsExactly("skipped " + link + "/cycle?[2J: a symbolic link");
    }

    @Test
    void emptyDirectoryHasNoWords() {
        assertThat(Run.onTerminal("wordcount", dir).lines())
                .containsExactly("words: 0 distinct: 0 files: 0 skipped: 0");
    }

    @Test
    void missingDirGetsOneLineAndAFailingExit() {
        assertRefused(dir.resolve("missing"), "no such file or directory");
    }

    @Test
    void fileGivenAsDirGetsOneLineAndAFailingExit() throws IOException {
        assertRefused(write("file.txt", "text"), "not a directory");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--top", "--concurrency"})
    void senselessNumberIsRefusedByName(String option) {
        Run run = Run.piped("wordcount", dir, option, 0);

        assertThat(run.err()).startsWith(option + " must be at least 1");
        assertThat(run.exitCode()).isEqualTo(2);
    }

    @Test
    void terminalShowsABarThatIsErasedBeforeTheResult() throws IOException {
        write("file.txt", "word");
        String result = Run.piped("wordcount", dir).out();

        assertThat(result).doesNotContain("\033");
        assertThat(Run.onTerminal("wordcount", dir).out())
                .contains("] 0 of 1 files")
                .endsWith("\r\033[K" + result);
    }

    private static void assertRefused(Path notADirectory, String reason) {
        Run run = Run.piped("wordcount", notADirectory);

        assertThat(run.err()).hasLineCount(1).contains(notADirectory + ": " + reason);
        assertThat(run.out()).isEmpty();
        assertThat(run.exitCode()).isEqualTo(1);
    }

    private Path write(String name, String text) throws IOException {
        Path file = dir.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }
}
