package dev.thenable.fs;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What happens at the very moment that a watch is set, and when it can't be. */
@Timeout(30)
@EnabledOnOs(OS.LINUX)
class WatchedTreeTest implements WatchedTree.Observer {
    private final List<String> heard = new ArrayList<>();
    private Path root;
    private WatchService service;
    private WatchedTree tree;

    @BeforeEach
    void openTheService(@TempDir Path temp) throws IOException {
        root = temp.toRealPath();
        service = root.getFileSystem().newWatchService();
    }

    @AfterEach
    void closeTheService() throws IOException {
        service.close();
    }

    @Test
    void filesMadeJustBeforeAndJustAfterTheWatchAreBothReported() throws Exception {
        start(dir -> {
            Files.createFile(dir.resolve("before"));
            WatchKey key = register(dir);
            Files.createFile(dir.resolve("after"));
            return key;
        });

        Files.createDirectory(root.resolve("new"));
        runUntil("found new/before");

        assertThat(heard).containsExactly("ENTRY_CREATE new", "found new/after", "found new/before");
    }

    @Test
    void folderThatVanishesAsItIsWatchedIsNoError() throws Exception {
        start(dir -> {
            Files.delete(dir);
            return register(dir);
        });

        Files.createDirectory(root.resolve("brief"));
        runUntil("ENTRY_DELETE brief");

        assertThat(heard).containsExactly("ENTRY_CREATE brief", "ENTRY_DELETE brief");
    }

    @Test
    void folderWhoseParentIsAFileForAMomentIsNoError() throws Exception {
        Path outer = Files.createDirectory(root.resolve("outer"));
        start(dir -> {
            if (!dir.endsWith("brief")) {
                return register(dir);
            }
            Files.delete(dir);
            Files.delete(outer);
            Files.createFile(outer);
            try {
                return register(dir);
            } finally {
                Files.delete(outer);
                Files.createFile(Files.createDirectory(outer).resolve("file"));
            }
        });

        Files.createDirectory(outer.resolve("brief"));
        runUntil("found outer/file");

        assertThat(heard).contains("ENTRY_DELETE outer/brief");
    }

    @Test
    void folderThatMayNotBeReadIsWatchedOnceItMay() throws Exception {
        Path locked = Files.createDirectory(root.resolve("locked"));
        Files.createFile(locked.resolve("file"));
        Set<Path> denied = new HashSet<>(Set.of(locked));
        start(dir -> {
            if (denied.remove(dir)) {
                throw new AccessDeniedException(dir.toString());
            }
            return register(dir);
        });

        Files.setPosixFilePermissions(locked, PosixFilePermissions.fromString("rwxr-x---"));
        runUntil("found locked/file");

        assertThat(heard).containsExactly("ENTRY_MODIFY locked", "found locked/file");
    }

    @Test
    void runningOutOfWatchesFailsWithTheFolderAndTheSetting() throws Exception {
        start(dir -> {
            throw FileErrors.notWatched(dir, new IOException("User limit of inotify watches reached"));
        });

        Path extra = Files.createDirectory(root.resolve("extra"));

        assertThatThrownBy(() -> runUntil("never"))
                .isInstanceOf(FileSystemException.class)
                .hasMessageContainingAll(extra.toString(), "fs.inotify.max_user_watches");
        assertThat(heard).containsExactly("ENTRY_CREATE extra");
    }

    private void start(WatchedTree.Watcher belowRoot) throws IOException {
        tree = new WatchedTree(root, dir -> dir.equals(root) ? register(dir) : belowRoot.watch(dir), this);
        tree.watchAll();
    }

    private WatchKey register(Path dir) throws IOException {
        return dir.register(service, ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE);
    }

    private void runUntil(String news) throws IOException, InterruptedException {
        while (!heard.contains(news)) {
            if (!tree.step()) {
                tree.accept(service.take());
            }
        }
    }

    @Override
    public void changed(WatchEvent.Kind<Path> kind, int count, Path entry) {
        heard.add(kind + " " + root.relativize(entry));
    }

    @Override
    public void found(Path entry, boolean directory) {
        heard.add("found " + root.relativize(entry));
    }

    @Override
    public void lostChanges() {
        heard.add("lost");
    }

    @Override
    public void stopIfClosed() {}
}
