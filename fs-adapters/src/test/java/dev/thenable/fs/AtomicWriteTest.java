package dev.thenable.fs;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AtomicWriteTest {
    private Path dir;
    private Path file;

    @BeforeEach
    void writeTheOldContent(@TempDir Path temp) throws IOException {
        dir = temp;
        file = Files.writeString(dir.resolve("file"), "old");
    }

    @Test
    void replacesTheContentWithBytesOrText() throws IOException {
        assertThat(AsyncFiles.writeAtomically(file, new byte[0]).join())
                .isEqualTo(file)
                .isEmptyFile();
        assertThat(AsyncFiles.writeAtomically(file, "é").join()).hasBinaryContent("é".getBytes(UTF_8));
        assertThat(AsyncFiles.writeAtomically(file, "é", ISO_8859_1).join()).hasBinaryContent(new byte[] {(byte) 0xE9});
        assertNoOtherFile();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void racingWritersLeaveOneContentWholeAndThePermissions() throws IOException {
        var mode = PosixFilePermissions.fromString("rwxrw---x");
        Files.setPosixFilePermissions(file, mode);
        List<String> contents = List.of("long".repeat(100_000), "short");
        List<Promise<String>> seen = new ArrayList<>();

        for (int i = 0; i < 40; i++) {
            seen.add(AsyncFiles.writeAtomically(file, contents.get(i % 2)).then(AsyncFiles::readString));
        }

        assertThat(Promise.gather(seen).join().stream().allMatch(contents::contains))
                .isTrue();
        assertThat(contents.contains(Files.readString(file))).isTrue();
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(mode);
        assertNoOtherFile();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void newFileGetsTheUsualModeEvenWithTheLongestName() throws IOException {
        Path fresh =
                AsyncFiles.writeAtomically(dir.resolve("n".repeat(255)), "new").join();

        assertThat(Files.getPosixFilePermissions(fresh)).isEqualTo(Files.getPosixFilePermissions(file));
    }

    @Test
    void keepsOwnerAndGroup() throws IOException {
        try (FileSystem unix = Jimfs.newFileSystem(
                Configuration.unix().toBuilder().setAttributeViews("posix").build())) {
            Path owned = Files.writeString(unix.getPath("owned"), "old");
            var names = unix.getUserPrincipalLookupService();
            Files.setOwner(owned, names.lookupPrincipalByName("ann"));
            Files.setAttribute(owned, "posix:group", names.lookupPrincipalByGroupName("staff"));

            AsyncFiles.writeAtomically(owned, "new").join();

            var attributes = Files.readAttributes(owned, PosixFileAttributes.class);
            assertThat(attributes.owner().getName()).isEqualTo("ann");
            assertThat(attributes.group().getName()).isEqualTo("staff");
        }
    }

    @Test
    void keepsAWindowsAccessList() throws IOException {
        try (FileSystem windows = Jimfs.newFileSystem(Configuration.windows().toBuilder()
                .setAttributeViews("basic", "acl")
                .build())) {
            Path guarded = Files.writeString(windows.getPath("guarded"), "old");
            var acl = List.of(AclEntry.newBuilder()
                    .setType(AclEntryType.ALLOW)
                    .setPrincipal(Files.getOwner(guarded))
                    .setPermissions(AclEntryPermission.READ_DATA)
                    .build());
            Files.setAttribute(guarded, "acl:acl", acl);

            AsyncFiles.writeAtomically(guarded, "new").join();

            assertThat(Files.getAttribute(guarded, "acl:acl")).isEqualTo(acl);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "not yet there"})
    @DisabledOnOs(OS.WINDOWS)
    void writesThroughLinks(String target) throws IOException {
        Path inner = Files.createSymbolicLink(dir.resolve("inner"), Path.of(target));
        Path outer = Files.createSymbolicLink(
                Files.createDirectory(dir.resolve("sub")).resolve("outer"), Path.of("../inner"));

        assertThat(AsyncFiles.writeAtomically(outer, "new").join())
                .isEqualTo(outer)
                .isSymbolicLink();

        assertThat(inner).isSymbolicLink();
        assertThat(dir.resolve(target)).hasContent("new");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void cycleOfLinksRejects() throws IOException {
        Path link = Files.createSymbolicLink(dir.resolve("link"), Path.of("link"));

        assertThat(assertRejects(Throwable.class, AsyncFiles.writeAtomically(link, "new")))
                .hasMessageContainingAll(link.toString(), "cycle");
    }

    @Test
    void directoryOrSpecialFileIsNotReplaced() throws IOException {
        Path socket = dir.resolve("s");
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(socket));
            for (Path path : List.of(Files.createDirectory(dir.resolve("empty")), socket)) {
                assertThat(assertRejects(FileSystemException.class, AsyncFiles.writeAtomically(path, "new")))
                        .hasMessageContainingAll(path.toString(), "not a regular file");
            }
        }
    }

    @Test
    void missingDirectoryRejectsWithTheCallersPath() {
        Path orphan = dir.resolve("missing/file");

        assertThat(assertRejects(NoSuchFileException.class, AsyncFiles.writeAtomically(orphan, "new")))
                .hasMessageContainingAll(orphan.toString(), "createDirectories");
    }

    @Test
    void textThatCannotBeEncodedLeavesTheOldContent() throws IOException {
        assertThat(assertRejects(CharacterCodingException.class, AsyncFiles.writeAtomically(file, "€", ISO_8859_1)))
                .hasMessageContainingAll(file.toString(), "ISO-8859-1");
        assertThat(file).hasContent("old");
        assertNoOtherFile();
    }

    @Test
    void fullDiskLeavesTheOldContentAndNoTempFile() throws IOException {
        try (FileSystem small = Jimfs.newFileSystem(
                Configuration.unix().toBuilder().setMaxSize(100_000).build())) {
            file = Files.writeString(small.getPath("/work/file"), "old");

            assertThat(assertRejects(FileSystemException.class, AsyncFiles.writeAtomically(file, new byte[200_000])))
                    .hasMessageContainingAll("/work/file", "out of disk space");
            assertThat(file).hasContent("old");
            assertNoOtherFile();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void c3_cancelAfterTheWorkBeganLeavesTheOldContentAndNoTempFile(int size) throws Exception {
        CancelledWork.run(() -> AtomicFile.replace(file, ByteBuffer.allocate(size)));

        assertThat(file).hasContent("old");
        assertNoOtherFile();
    }

    private void assertNoOtherFile() throws IOException {
        try (Stream<Path> entries = Files.list(file.getParent())) {
            assertThat(entries.toList()).containsExactly(file);
        }
    }
}
