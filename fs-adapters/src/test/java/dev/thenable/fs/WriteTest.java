package dev.thenable.fs;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteTest {
    private Path file;

    @BeforeEach
    void nameTheFile(@TempDir Path dir) {
        file = dir.resolve("file");
    }

    @Test
    void createsOrReplacesTheFileAndFulfilsWithItsPath() {
        assertThat(AsyncFiles.write(file, new byte[] {1, 2, 3}).join())
                .isEqualTo(file)
                .hasBinaryContent(new byte[] {1, 2, 3});
        assertThat(AsyncFiles.write(file, new byte[] {4}).join()).hasBinaryContent(new byte[] {4});
    }

    @Test
    void textIsUtf8UnlessACharsetIsGiven() {
        assertThat(AsyncFiles.writeString(file, "é").join()).hasBinaryContent(new byte[] {(byte) 0xC3, (byte) 0xA9});
        assertThat(AsyncFiles.writeString(file, "é", ISO_8859_1).join()).hasBinaryContent(new byte[] {(byte) 0xE9});
    }

    @Test
    void linesAreWrittenAsFilesWritesThem() throws IOException {
        List<String> lines = List.of("één", "", "drie");
        Path expected = file.resolveSibling("expected");

        assertThat(AsyncFiles.write(file, lines).join()).hasSameBinaryContentAs(Files.write(expected, lines));
        assertThat(AsyncFiles.write(file, lines, UTF_16).join())
                .hasSameBinaryContentAs(Files.write(expected, lines, UTF_16));
    }

    @Test
    void everyWriterTakesOptions() throws IOException {
        AsyncFiles.writeString(file, "a", CREATE_NEW)
                .then(path -> AsyncFiles.write(path, new byte[] {'b'}, APPEND))
                .then(path -> AsyncFiles.write(path, List.of("c"), APPEND))
                .join();

        assertThat(assertRejects(FileAlreadyExistsException.class, AsyncFiles.writeString(file, "d", CREATE_NEW)))
                .hasMessage(file.toString());
        assertThat(Files.readString(file)).isEqualTo("abc" + System.lineSeparator());
    }

    @Test
    void writesTheContentAsItWasAtTheCall() throws InterruptedException {
        byte[] bytes = {1};
        StringBuilder text = new StringBuilder("before");
        var busy = BusyFileThreads.occupyAll();
        var bytesWritten = AsyncFiles.write(file, bytes);
        var textWritten = AsyncFiles.writeString(file.resolveSibling("text"), text);

        bytes[0] = 2;
        text.append(" and after");
        busy.release();

        assertThat(bytesWritten.join()).hasBinaryContent(new byte[] {1});
        assertThat(textWritten.join()).hasContent("before");
    }

    @ParameterizedTest
    @CsvSource({"ISO-8859-1, 5 €", "US-ASCII, é", "windows-1252, 日本", "UTF-8, half \uD83D", "UTF-16, half \uD83D"})
    void textThatCannotBeEncodedLeavesTheFileAsItWas(String charset, String text) throws IOException {
        Files.writeString(file, "precious");

        assertThat(assertRejects(
                        CharacterCodingException.class,
                        AsyncFiles.write(file, List.of("fine", text), Charset.forName(charset))))
                .hasMessageContainingAll(file.toString(), charset);
        assertThat(file).hasContent("precious");
    }

    @Test
    void missingDirectoryRejectsWithThePath() {
        Path nested = file.resolve("nested");

        assertThat(assertRejects(NoSuchFileException.class, AsyncFiles.writeString(nested, "x")))
                .hasMessage(nested.toString());
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void fullDiskRejectsWithThePath() {
        assertThat(assertRejects(FileSystemException.class, AsyncFiles.writeString(Path.of("/dev/full"), "x")))
                .hasMessageStartingWith("/dev/full: ")
                .hasCauseInstanceOf(IOException.class);
    }

    @Test
    void e6_nullArgumentsThrowAtTheCall() {
        List<ThrowingCallable> calls = List.of(
                () -> AsyncFiles.write(null, new byte[0]),
                () -> AsyncFiles.write(file, (byte[]) null),
                () -> AsyncFiles.write(file, (List<String>) null),
                () -> AsyncFiles.write(file, Arrays.asList("a", null)),
                () -> AsyncFiles.writeString(file, null),
                () -> AsyncFiles.writeString(file, "x", (Charset) null),
                () -> AsyncFiles.writeString(file, "x", (OpenOption) null));

        assertThat(calls)
                .allSatisfy(call ->
                        assertThatNullPointerException().isThrownBy(call).withMessageContaining("is null; "));
    }

    @Test
    void e6_senselessArgumentsThrowAtTheCall() {
        List<ThrowingCallable> calls = List.of(
                () -> AsyncFiles.write(file, new byte[0], READ),
                () -> AsyncFiles.writeString(file, "x", APPEND, TRUNCATE_EXISTING),
                () -> AsyncFiles.writeString(file, "x", Charset.forName("x-JISAutoDetect")));

        assertThat(calls)
                .allSatisfy(call -> assertThatIllegalArgumentException().isThrownBy(call));
    }
}
