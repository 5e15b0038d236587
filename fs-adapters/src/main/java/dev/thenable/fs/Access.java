package dev.thenable.fs;

import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Who may use a file, as its file system puts that, and how to give a replacement the same or less. */
interface Access {
    /** Whatever the umask and the directory give. */
    Access OF_NEW_FILE = file -> {};

    static Access of(Path file, BasicFileAttributes attributes) throws IOException {
        if (attributes instanceof PosixFileAttributes posix && supports(file, "posix")) {
            return new Posix(posix, posix.permissions());
        }
        if (supports(file, "acl")) {
            return new Acl(Files.getOwner(file), Files.getAttribute(file, "acl:acl"));
        }
        // A zip stores a mode for whoever unpacks it, even if it was opened without POSIX attributes.
        Object stored = supports(file, "zip") ? Files.getAttribute(file, "zip:permissions") : null;
        return stored == null ? OF_NEW_FILE : replacement -> Files.setAttribute(replacement, "zip:permissions", stored);
    }

    static boolean supports(Path path, String view) {
        return path.getFileSystem().supportedFileAttributeViews().contains(view);
    }

    /** To create the replacement with. Whoever opened it while it was any wider could go on reading it. */
    default FileAttribute<?>[] initial() {
        return new FileAttribute<?>[0];
    }

    void grantTo(Path replacement) throws IOException;

    /** A mode, with the owner and group of {@code old}. */
    record Posix(PosixFileAttributes old, Set<PosixFilePermission> mode) implements Access {
        static final Set<PosixFilePermission> PRIVATE = Set.of(OWNER_READ, OWNER_WRITE);
        static final Set<PosixFilePermission> OWNER = Set.of(OWNER_READ, OWNER_WRITE, OWNER_EXECUTE);

        private record Right(PosixFilePermission owner, PosixFilePermission group, PosixFilePermission others) {}

        private static final List<Right> RIGHTS = List.of(
                new Right(OWNER_READ, GROUP_READ, OTHERS_READ),
                new Right(OWNER_WRITE, GROUP_WRITE, OTHERS_WRITE),
                new Right(OWNER_EXECUTE, GROUP_EXECUTE, OTHERS_EXECUTE));

        Posix forOwnerAlone() {
            Set<PosixFilePermission> owners = EnumSet.copyOf(OWNER);
            owners.retainAll(mode);
            return new Posix(old, owners);
        }

        @Override
        public FileAttribute<?>[] initial() {
            return new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(PRIVATE)};
        }

        @Override
        public void grantTo(Path replacement) throws IOException {
            PosixFileAttributeView view = Files.getFileAttributeView(replacement, PosixFileAttributeView.class);
            try {
                view.setGroup(old.group());
            } catch (FileSystemException notPermitted) {
                // Only root may choose a group that it is not in.
            }
            giveAway(replacement, old.owner());
            PosixFileAttributes now = view.readAttributes();
            Set<PosixFilePermission> safe =
                    narrowed(mode, now.owner().equals(old.owner()), now.group().equals(old.group()));
            // Some mounts have one fixed mode, and refuse any attempt to set it.
            if (!now.permissions().equals(safe)) {
                view.setPermissions(safe);
            }
        }

        /** With another owner or group, users change class. A class keeps a right only if all who may join it had it. */
        static Set<PosixFilePermission> narrowed(Set<PosixFilePermission> mode, boolean sameOwner, boolean sameGroup) {
            Set<PosixFilePermission> safe = EnumSet.noneOf(PosixFilePermission.class);
            safe.addAll(mode);
            for (Right right : RIGHTS) {
                boolean oldOwnerGains = !sameOwner && !mode.contains(right.owner());
                boolean aGroupGains = !sameGroup && mode.contains(right.group()) != mode.contains(right.others());
                if (oldOwnerGains || aGroupGains) {
                    safe.remove(right.group());
                    safe.remove(right.others());
                }
            }
            return safe;
        }
    }

    /** An access list, as on Windows, which is also the attribute that creates a file with it. */
    record Acl(UserPrincipal owner, Object value) implements Access, FileAttribute<Object> {
        @Override
        public String name() {
            return "acl:acl";
        }

        @Override
        public FileAttribute<?>[] initial() {
            return new FileAttribute<?>[] {this};
        }

        @Override
        public void grantTo(Path replacement) throws IOException {
            Files.setAttribute(replacement, name(), value);
            giveAway(replacement, owner);
        }
    }

    private static void giveAway(Path file, UserPrincipal owner) throws IOException {
        try {
            Files.setOwner(file, owner);
        } catch (FileSystemException notPermitted) {
            // That takes a privilege, so it stays the writer's.
        }
    }
}
