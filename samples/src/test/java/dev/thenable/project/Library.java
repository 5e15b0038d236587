package dev.thenable.project;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.thenable.fs.AsyncFiles;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.test.TestLoop;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The compiled classes of the three library modules and the test kit. */
final class Library {
    static final Path PROJECT = Path.of("..");

    static final JavaClasses CLASSES = new ClassFileImporter()
            .importUrls(Stream.of(EventLoop.class, Promise.class, AsyncFiles.class, TestLoop.class)
                    .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                    .toList());

    private Library() {}
}
