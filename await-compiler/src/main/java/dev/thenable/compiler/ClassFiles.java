package dev.thenable.compiler;

import com.sun.source.tree.CompilationUnitTree;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import javax.annotation.processing.Filer;
import javax.annotation.processing.FilerException;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.Elements;
import javax.tools.StandardLocation;
import org.jspecify.annotations.Nullable;

/** Finds and replaces the files that javac has written. */
final class ClassFiles {
    private final Filer filer;
    private final Elements elements;

    ClassFiles(Filer filer, Elements elements) {
        this.filer = filer;
        this.elements = elements;
    }

    /** Returns null if the output does not go to disk. */
    @Nullable
    Path locate(TypeElement type, CompilationUnitTree source) throws IOException {
        String binaryName = elements.getBinaryName(type).toString();
        String name = binaryName.substring(binaryName.lastIndexOf('.') + 1) + ".class";
        try {
            URI output = output(type, name);
            // Without -d, javac ignores directories and writes each class beside its source.
            boolean besideSource = output.equals(output(type, "directory/" + name));
            URI place = besideSource ? source.getSourceFile().toUri() : output;
            return "file".equals(place.getScheme()) ? Path.of(place).resolveSibling(name) : null;
        } catch (UnsupportedOperationException | IllegalArgumentException notFiles) {
            return null;
        }
    }

    private URI output(TypeElement type, String name) throws IOException {
        String packageName = elements.getPackageOf(type).getQualifiedName().toString();
        try {
            return filer.getResource(StandardLocation.CLASS_OUTPUT, packageName, name)
                    .toUri();
        } catch (FilerException inSeveralModules) {
            ModuleElement module = elements.getModuleOf(type);
            if (module == null || module.isUnnamed()) {
                throw inSeveralModules;
            }
            return filer.getResource(StandardLocation.CLASS_OUTPUT, module.getQualifiedName() + "/" + packageName, name)
                    .toUri();
        }
    }

    /** Writes the classes beside the original, each whole or not at all, and adds their files to the list. */
    static void replace(Path original, Map<String, byte[]> classes, List<Path> written) throws IOException {
        for (Map.Entry<String, byte[]> each : classes.entrySet()) {
            String name = each.getKey().substring(each.getKey().lastIndexOf('/') + 1) + ".class";
            Path file = original.resolveSibling(name);
            // Not createTempFile, whose result only its owner may read.
            Path temporary = original.resolveSibling(name + ".tmp");
            try {
                Files.write(temporary, each.getValue());
                // If javac failed and wrote nothing, the original is an earlier build's and must not look fresh.
                Files.setLastModifiedTime(temporary, Files.getLastModifiedTime(original));
                Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
                written.add(file);
            } finally {
                Files.deleteIfExists(temporary);
            }
        }
    }
}
