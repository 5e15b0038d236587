package dev.thenable.compiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/**
 * A build step that fails if a {@code @Threadless} class was not rewritten (W7). Maven needs it, since it takes any class
 * file that is newer than its source for up to date, and does not mind if a processor never runs.
 */
public final class RewriteCheck {
    private static final String THREADLESS = "Ldev/thenable/promise/Threadless;";
    private static final String REWRITTEN = "Ldev/thenable/promise/runtime/Rewritten;";

    private static final String ADVICE = """
            These class files came from an IDE, an earlier build, or a javac that did not run await-compiler. They have \
            been deleted, so build again. If this error comes back, look at the settings of maven-compiler-plugin:
            - With <annotationProcessorPaths>, add dev.thenable:await-compiler to that list.
            - With <annotationProcessors>, add dev.thenable.compiler.AwaitProcessor to that list.
            - Set <proc> to full. It must not be none, and from JDK 23 on javac ignores processors on the class path \
            without it.
            - Leave <compilerId> at javac.""";

    private RewriteCheck() {}

    /**
     * Deletes each such class file, so that the next build compiles its source again.
     *
     * @param folders where classes were written. One that does not exist has none.
     * @throws IllegalStateException if there was any, with their names and the possible causes
     */
    public static void main(String[] folders) throws IOException {
        if (folders.length == 0) {
            throw new IllegalArgumentException("Pass the folder of classes to check, such as target/classes.");
        }
        List<Path> missed = new ArrayList<>();
        for (String folder : folders) {
            for (Path file : classFilesIn(Path.of(folder))) {
                if (wasMissed(Files.readAllBytes(file))) {
                    Files.delete(file);
                    missed.add(file);
                }
            }
        }
        if (!missed.isEmpty()) {
            throw new IllegalStateException(
                    "@Threadless, but not rewritten, so the bodies would run on threads: " + missed + "\n" + ADVICE);
        }
    }

    private static List<Path> classFilesIn(Path folder) throws IOException {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder.toRealPath())) {
            return files.filter(file -> file.toString().endsWith(".class") && Files.isRegularFile(file))
                    .sorted()
                    .toList();
        }
    }

    private static boolean wasMissed(byte[] classFile) {
        // ASM refuses versions that are newer than itself, and other classes are free to have one.
        if (!new String(classFile, ISO_8859_1).contains(THREADLESS)) {
            return false;
        }
        ClassNode type = new ClassNode();
        new ClassReader(classFile).accept(type, ClassReader.SKIP_CODE);
        return has(type, THREADLESS) && !has(type, REWRITTEN);
    }

    private static boolean has(ClassNode type, String annotation) {
        return type.visibleAnnotations != null
                && type.visibleAnnotations.stream().anyMatch(each -> each.desc.equals(annotation));
    }
}
