package dev.thenable.fs;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.charset.MalformedInputException;
import java.nio.charset.UnmappableCharacterException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_535, 65_536, 65_537, 1_000_003})
    void readsEveryByte(int size) throws IOException {
        byte[] content = randomBytes(size);

        assertThat(AsyncFiles.readAllBytes(fileOf(content)).join()).isEqualTo(content);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "plain", "naïve 日本語 😀", "windows\r\nmac\runix\n", "a mark \uFEFF inside", "\uFFFD"})
    void textIsUtf8AndComesBackUnchanged(String text) throws IOException {
        Path file = Files.writeString(dir.resolve("text"), text);

        assertThat(AsyncFiles.readString(file).join()).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "GB18030"})
    void textLosesItsByteOrderMark(String name) throws IOException {
        Charset charset = Charset.forName(name);

        assertThat(AsyncFiles.readString(fileOf("\uFEFFcafé".getBytes(charset)), charset)
                        .join())
                .isEqualTo("café");
        assertThat(AsyncFiles.readString(fileOf("\uFEFF".getBytes(charset)), charset)
                        .join())
                .isEmpty();
    }

    @Test
    void textLosesOnlyOneByteOrderMarkAndBytesLoseNone() throws IOException {
        Path file = Files.writeString(dir.resolve("marked"), "\uFEFF\uFEFFx");

        assertThat(AsyncFiles.readString(file).join()).isEqualTo("\uFEFFx");
        assertThat(AsyncFiles.readAllBytes(file).join()).hasSize(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"café au lait", "café"})
    void malformedBytesNameTheFileTheCharsetAndThePlace(String text) throws IOException {
        Path file = fileOf(text.getBytes(ISO_8859_1));

        assertThat(assertRejects(MalformedInputException.class, AsyncFiles.readString(file)))
                .hasMessageContaining(file + ": not valid UTF-8 at byte offset 3.");
        assertThat(AsyncFiles.readString(file, ISO_8859_1).join()).isEqualTo(text);
    }

    @Test
    void unmappableBytesNameTheFileAndTheCharset() throws IOException {
        Path file = fileOf(new byte[] {'a', (byte) 0x81});

        assertThat(assertRejects(
                        UnmappableCharacterException.class,
                        AsyncFiles.readString(file, Charset.forName("windows-1252"))))
                .hasMessageContainingAll(file.toString(), "windows-1252");
    }

    @Test
    void missingFileRejectsWithItsName() {
        Path missing = dir.resolve("missing");

        assertThat(assertRejects(NoSuchFileException.class, AsyncFiles.readString(missing)))
                .hasMessage(missing.toString());
    }

    @Test
    void directoryRejectsWithItsName() {
        assertThat(assertRejects(FileSystemException.class, AsyncFiles.readAllBytes(dir)))
                .hasMessageContaining(dir.toString());
    }

    @Test
    void filePastOneGibibyteIsRefused() throws IOException {
        Path huge = dir.resolve("huge");
        try (var sparse = new RandomAccessFile(huge.toFile(), "rw")) {
            sparse.setLength((1L << 30) + 1);
        }

        assertThat(assertRejects(FileSystemException.class, AsyncFiles.readAllBytes(huge)))
                .hasMessageContainingAll(huge.toString(), "1024 MiB", "chunks", "lines");
        assertThat(assertRejects(Throwable.class, AsyncFiles.readString(huge))).hasMessageContaining("1024 MiB");
    }

    private static byte[] readUpTo(Path path, int maxBytes) throws Exception {
        return WholeFile.read(path, Files.size(path), maxBytes, () -> Files.newInputStream(path));
    }

    @Test
    void fileOfExactlyTheLimitIsRead() throws Exception {
        assertThat(readUpTo(fileOf(new byte[100]), 100)).hasSize(100);
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void endlessFileIsRefusedAtTheLimit() {
        assertThatThrownBy(() -> readUpTo(Path.of("/dev/zero"), 1 << 20))
                .isInstanceOf(FileSystemException.class)
                .hasMessageStartingWith("/dev/zero: larger than 1 MiB");
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void pipeIsReadToItsEndThoughItStatesNoSize() throws Exception {
        Path pipe = dir.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        byte[] content = randomBytes(200_000);

        var read = AsyncFiles.readAllBytes(pipe);
        Files.write(pipe, content);

        assertThat(read.join()).isEqualTo(content);
    }

    @Test
    void readsFromAnyFileSystem() throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(dir.resolve("a.zip"), Map.of("create", "true"))) {
            Path entry = Files.writeString(zip.getPath("entry"), "zipped");

            assertThat(AsyncFiles.readString(entry).join()).isEqualTo("zipped");
        }
    }

    @Test
    void zipEntryPastTheLimitIsRefusedBeforeItIsUnpacked() throws IOException {
        Path archive = dir.resolve("a.zip");
        try (var out = new ZipOutputStream(Files.newOutputStream(archive))) {
            out.putNextEntry(new ZipEntry("e"));
            out.write(new byte[2 << 20]);
        }
        byte[] bytes = Files.readAllBytes(archive);
        bytes[31] = (byte) 0xFF; // The first byte of the entry's data: unpacking it now fails.

        try (FileSystem zip = FileSystems.newFileSystem(Files.write(archive, bytes))) {
            assertThatThrownBy(() -> readUpTo(zip.getPath("e"), 1 << 30)).isInstanceOf(ZipException.class);
            assertThatThrownBy(() -> readUpTo(zip.getPath("e"), 1 << 20)).hasMessageContaining("larger than 1 MiB");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void kernelSettingThatAnswersOneReadAloneComesWhole() throws IOException {
        Path setting = Path.of("/proc/sys/kernel/pid_max");
        String value = Files.readAllLines(setting).get(0);
        assertThat(value).hasSizeGreaterThan(2);

        assertThat(AsyncFiles.readString(setting).join()).isEqualTo(value + "\n");
        assertThat(AsyncFiles.lines(setting).toList().join()).containsExactly(value);
        assertThat(AsyncFiles.chunks(setting, 1)
                        .map(chunk -> (char) chunk[0])
                        .toList()
                        .join())
                .containsExactlyElementsOf(
                        (value + "\n").chars().mapToObj(c -> (char) c).toList());
    }

    @Test
    void e6_nullArgumentsThrowAtTheCall() {
        assertThatNullPointerException()
                .isThrownBy(() -> AsyncFiles.readAllBytes(null))
                .withMessageContaining("path");
        assertThatNullPointerException()
                .isThrownBy(() -> AsyncFiles.readString(dir, null))
                .withMessageContaining("charset");
    }

    private Path fileOf(byte[] content) throws IOException {
        return Files.write(dir.resolve("file"), content);
    }

    private static byte[] randomBytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }
}
