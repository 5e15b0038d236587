package dev.thenable.docs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.ModuleTree;
import com.sun.source.tree.PackageTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** One comment that users see: that of a module, an exported package, or a public or protected declaration in one. */
record PublicJavadoc(String packageName, String place, String text) {
    private static final Pattern EXPORT = Pattern.compile("exports ([\\w.]+);");

    static List<PublicJavadoc> of(Path module) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        List<PublicJavadoc> comments = new ArrayList<>();
        try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8)) {
            var sources = files.getJavaFileObjectsFromPaths(exportedSources(module.resolve("src/main/java")));
            var task = (JavacTask) javac.getTask(null, files, null, List.of("-proc:none"), null, sources);
            for (CompilationUnitTree unit : task.parse()) {
                new Finder(Trees.instance(task), comments).scan(unit, unit);
            }
        }
        return comments;
    }

    private static List<Path> exportedSources(Path root) throws IOException {
        Path descriptor = root.resolve("module-info.java");
        List<Path> sources = new ArrayList<>(List.of(descriptor));
        for (Matcher export = EXPORT.matcher(Files.readString(descriptor)); export.find(); ) {
            try (Stream<Path> files = Files.list(root.resolve(export.group(1).replace('.', '/')))) {
                files.filter(file -> file.toString().endsWith(".java")).sorted().forEach(sources::add);
            }
        }
        return sources;
    }

    private static final class Finder extends TreePathScanner<Boolean, CompilationUnitTree> {
        private final Trees trees;
        private final List<PublicJavadoc> comments;

        Finder(Trees trees, List<PublicJavadoc> comments) {
            this.trees = trees;
            this.comments = comments;
        }

        @Override
        public Boolean visitModule(ModuleTree module, CompilationUnitTree unit) {
            return take(unit);
        }

        @Override
        public Boolean visitPackage(PackageTree declaration, CompilationUnitTree unit) {
            return take(unit);
        }

        @Override
        public Boolean visitClass(ClassTree type, CompilationUnitTree unit) {
            if (takeIfVisible(type.getModifiers(), unit)) {
                scan(type.getMembers(), unit);
            }
            return true;
        }

        @Override
        public Boolean visitMethod(MethodTree method, CompilationUnitTree unit) {
            return takeIfVisible(method.getModifiers(), unit);
        }

        @Override
        public Boolean visitVariable(VariableTree field, CompilationUnitTree unit) {
            return takeIfVisible(field.getModifiers(), unit);
        }

        private boolean takeIfVisible(ModifiersTree modifiers, CompilationUnitTree unit) {
            Set<Modifier> flags = modifiers.getFlags();
            Tree.Kind owner = getCurrentPath().getParentPath().getLeaf().getKind();
            boolean visible = (owner == Tree.Kind.INTERFACE || owner == Tree.Kind.ANNOTATION_TYPE)
                    ? !flags.contains(Modifier.PRIVATE)
                    : flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED);
            return visible && take(unit);
        }

        private boolean take(CompilationUnitTree unit) {
            TreePath path = getCurrentPath();
            String text = trees.getDocComment(path);
            if (text != null) {
                long start = trees.getSourcePositions().getStartPosition(unit, path.getLeaf());
                Path file = Path.of(unit.getSourceFile().toUri());
                String place = file.getParent().getFileName() + "/" + file.getFileName() + ":"
                        + unit.getLineMap().getLineNumber(start);
                comments.add(new PublicJavadoc(String.valueOf(unit.getPackageName()), place, text));
            }
            return true;
        }
    }
}
