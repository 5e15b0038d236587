package dev.thenable.fs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An atomic write lets nobody in whom the old file kept out. */
class AtomicAccessTest {
    /** In the kernel's form: the owner and user 1234 may read and write, the group and others may not. */
    private static final String ACCESS_LIST = "02000000" + "01000600ffffffff" + "02000600d2040000" + "04000000ffffffff"
            + "10000600ffffffff" + "20000000ffffffff";

    private Path dir;
    private Path file;

    @BeforeEach
    void writeTheOldContent(@TempDir Path temp) throws IOException {
        dir = temp;
        file = Files.writeString(dir.resolve("file"), "old and longer");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void keepsALinuxAccessList() throws Exception {
        String set = "os.setxattr(sys.argv[1], 'system.posix_acl_access', bytes.fromhex('" + ACCESS_LIST + "'))";
        assumeTrue(python(set).isEmpty(), "the file system has access lists");

        AsyncFiles.writeAtomically(file, "new").join();

        assertThat(file).hasContent("new");
        assertThat(python("print(os.getxattr(sys.argv[1], 'system.posix_acl_access').hex())"))
                .isEqualTo(ACCESS_LIST);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void draftIsOutOfOthersReach() throws IOException {
        try (Draft draft = new Draft(file)) {
            draft.open(Access.of(file, Files.readAttributes(file, PosixFileAttributes.class)))
                    .close();

            assertThat(Directories.list(dir)).hasSize(2);
            assertThat(modeOf(Directories.list(dir).get(0))).isEqualTo("rwx------");
        }
        assertThat(Directories.list(dir)).containsExactly(file);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void newContentGetsNeitherTheSetIdBitsNorTheTimeOfTheOld() throws IOException {
        Files.setAttribute(Files.writeString(file, ""), "unix:mode", 06555);
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));

        AsyncFiles.writeAtomically(file, "").join();

        assertThat((int) Files.getAttribute(file, "unix:mode") & 07777).isEqualTo(0555);
        assertThat(Files.getLastModifiedTime(file).toMillis()).isPositive();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void writerThatMayNotKeepTheGroupGivesItsOwnGroupNothing() throws Exception {
        Path setpriv = Path.of("/usr/bin/setpriv");
        assumeTrue(
                Files.isExecutable(setpriv)
                        && Files.getAttribute(file, "unix:uid").equals(0),
                "root, with setpriv");
        Files.setAttribute(file, "unix:gid", 4321);
        Files.setAttribute(file, "unix:mode", 0640);
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        Process writer = new ProcessBuilder(
                        setpriv.toString(),
                        "--bounding-set=-chown",
                        "--inh-caps=-chown",
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Writer.class.getName(),
                        file.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(writer.getInputStream().readAllBytes(), UTF_8);

        assumeFalse(output.startsWith("setpriv:"), output);
        assertThat(writer.waitFor()).as(output).isZero();
        assertThat(file).hasContent("new");
        assertThat(modeOf(file)).isEqualTo("rw-------");
    }

    static final class Writer {
        public static void main(String[] args) {
            AsyncFiles.writeAtomically(Path.of(args[0]), "new").join();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "rw-r-----, true, true, rw-r-----",
        "rw-r-----, true, false, rw-------",
        "rw-rw-r--, true, false, rw-r--r--",
        "rw----r--, true, false, rw-------",
        "rw-rw----, false, true, rw-rw----",
        "r--rw-rw-, false, true, r--r--r--",
        "rwxr-xr-x, false, false, rwxr-xr-x"
    })
    void modeIsNarrowedForAnotherOwnerOrGroup(String old, boolean sameOwner, boolean sameGroup, String expected) {
        assertThat(Access.Posix.narrowed(PosixFilePermissions.fromString(old), sameOwner, sameGroup))
                .isEqualTo(PosixFilePermissions.fromString(expected));
    }

    @ParameterizedTest
    @ValueSource(strings = {"enablePosixFileAttributes", "useTempFile", "create"})
    void zipEntryKeepsItsModeHoweverTheZipWasOpened(String option) throws IOException {
        Path archive = dir.resolve("a.zip");
        Map<String, String> posix = Map.of("create", "true", "enablePosixFileAttributes", "true");
        try (FileSystem zip = FileSystems.newFileSystem(archive, posix)) {
            Files.setPosixFilePermissions(
                    Files.writeString(zip.getPath("entry"), "old"), PosixFilePermissions.fromString("rwxr-----"));
        }

        try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of(option, "true"))) {
            AsyncFiles.writeAtomically(zip.getPath("entry"), "new").join();
            AsyncFiles.writeAtomically(zip.getPath("fresh"), "first").join();
            AsyncFiles.writeAtomically(zip.getPath("fresh"), "second").join();
        }

        try (FileSystem zip = FileSystems.newFileSystem(archive, posix)) {
            assertThat(Files.readString(zip.getPath("entry"))).isEqualTo("new");
            assertThat(Files.readString(zip.getPath("fresh"))).isEqualTo("second");
            assertThat(modeOf(zip.getPath("entry"))).isEqualTo("rwxr-----");
            assertThat(Directories.list(zip.getPath("/"))).hasSize(2);
        }
    }

    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    /** The JDK can neither set nor read an access list of Linux. */
    private String python(String statement) throws IOException, InterruptedException {
        Process python;
        try {
            python = new ProcessBuilder("python3", "-c", "import os, sys; " + statement, file.toString())
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException missing) {
            return abort("python3 is not installed");
        }
        String output = new String(python.getInputStream().readAllBytes(), UTF_8);
        python.waitFor();
        return output.strip();
    }
}
