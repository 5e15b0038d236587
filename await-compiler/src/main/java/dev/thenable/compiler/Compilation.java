package dev.thenable.compiler;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import dev.thenable.compiler.rewrite.ClassRewriter;
import dev.thenable.compiler.rewrite.RewriteException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.TypeElement;
import javax.tools.Diagnostic;

/** Follows one run of javac, on its thread. A type is checked after analysis, since generation takes its tree apart. */
final class Compilation implements TaskListener {
    private final ProcessingEnvironment javac;
    private final Trees trees;
    private final ClassFiles classFiles;
    private final Map<CompilationUnitTree, Unit> units = new HashMap<>();
    private final WaitingMethods waitingMethods;
    private boolean warnedOfOutput;

    /** A source file that has a {@code @Threadless} type. */
    private record Unit(Source source, Map<Element, TypeFacts> facts, List<Path> written) {}

    private Compilation(ProcessingEnvironment javac) {
        this.javac = javac;
        this.trees = Trees.instance(javac);
        this.classFiles = new ClassFiles(javac.getFiler(), javac.getElementUtils());
        this.waitingMethods = new WaitingMethods(javac);
    }

    static void follow(ProcessingEnvironment javac) {
        JavacTask.instance(javac).addTaskListener(new Compilation(javac));
    }

    @Override
    public void finished(TaskEvent event) {
        if (event.getKind() == TaskEvent.Kind.COMPILATION) {
            waitingMethods.report();
            units.values().forEach(this::discardIfFailed);
        }
        TypeElement type = event.getTypeElement();
        CompilationUnitTree file = event.getCompilationUnit();
        if (type == null || file == null) {
            return;
        }
        if (event.getKind() == TaskEvent.Kind.ANALYZE) {
            analysed(type, file);
        } else if (event.getKind() == TaskEvent.Kind.GENERATE) {
            Unit unit = units.get(file);
            if (unit != null) {
                generated(type, unit);
            }
        }
    }

    private void analysed(TypeElement type, CompilationUnitTree file) {
        List<TreePath> declarations = file.getTypeDecls().stream()
                .filter(ClassTree.class::isInstance)
                .map(declaration -> new TreePath(new TreePath(file), declaration))
                .toList();
        if (!units.containsKey(file)
                && declarations.stream().map(trees::getElement).anyMatch(Library::isThreadless)) {
            Source source = new Source(javac, file);
            units.put(file, new Unit(source, new HashMap<>(), new ArrayList<>()));
        }
        Unit unit = units.get(file);
        for (TreePath declaration : declarations) {
            if (type.equals(trees.getElement(declaration))) {
                Source source = unit == null ? new Source(javac, file) : unit.source;
                refuseNestedAnnotations(declaration, type, source);
                waitingMethods.add(source, declaration, Library.isThreadless(type));
                if (unit != null) {
                    check(declaration, type, unit);
                }
            }
        }
    }

    private static void refuseNestedAnnotations(TreePath top, TypeElement type, Source source) {
        Source.forEach(top, path -> {
            if (path.getLeaf() instanceof ClassTree nested
                    && !nested.equals(top.getLeaf())
                    && Library.isThreadless(source.element(path))) {
                source.error(
                        nested,
                        "@Threadless belongs on a top-level type, and covers every type within it. Move it to "
                                + type.getSimpleName() + ".");
            }
        });
    }

    private void check(TreePath declaration, TypeElement type, Unit unit) {
        if (Library.isThreadless(type)) {
            unit.facts.put(type, new TypeFacts(unit.source, declaration, new Casts(javac, type)));
            SourceChecks.run(unit.source, declaration);
        }
        discardIfFailed(unit);
    }

    private void generated(TypeElement type, Unit unit) {
        TypeFacts facts = unit.facts.get(topLevelOf(type));
        if (facts == null) {
            return;
        }
        try {
            Path file = classFiles.locate(type, unit.source.file());
            if (file == null) {
                warnOfOutput(facts, unit.source);
            } else if (Files.exists(file)) { // After an error javac sends the event but writes nothing.
                unit.written.add(file);
                if (!unit.source.hasFailed()) {
                    Map<String, byte[]> rewritten = ClassRewriter.rewrite(
                            Files.readAllBytes(file),
                            facts,
                            (line, text) -> unit.source.warn(facts.pathAt(line), text));
                    ClassFiles.replace(file, rewritten, unit.written);
                }
            }
        } catch (RewriteException e) {
            unit.source.error(facts.treeAt(e.line()), String.valueOf(e.getMessage()));
        } catch (IOException e) {
            unit.source.error(
                    facts.treeAt(RewriteException.NO_LINE),
                    "await-compiler could not replace a class file (" + e
                            + "). Check the output directory, and build again.");
        } catch (RuntimeException e) {
            unit.source.error(
                    facts.treeAt(RewriteException.NO_LINE),
                    "await-compiler has a bug, and failed on this type (" + e
                            + "). Remove @Threadless to run its bodies on threads.");
        }
        discardIfFailed(unit);
    }

    private void warnOfOutput(TypeFacts facts, Source source) {
        if (!warnedOfOutput) {
            warnedOfOutput = true;
            trees.printMessage(
                    Diagnostic.Kind.WARNING,
                    "await-compiler can rewrite only classes that are written to disk, so the bodies of @Threadless"
                            + " types will run on threads. Compile to a directory.",
                    facts.treeAt(RewriteException.NO_LINE),
                    source.file());
        }
    }

    /** A build tool would take any class that is left for up to date. */
    private void discardIfFailed(Unit unit) {
        if (!unit.source.hasFailed()) {
            return;
        }
        for (Path file : unit.written) {
            try {
                Files.deleteIfExists(file);
            } catch (IOException e) {
                javac.getMessager()
                        .printMessage(
                                Diagnostic.Kind.ERROR,
                                "await-compiler could not delete " + file + " (" + e
                                        + "). Clean before the next build.");
            }
        }
        unit.written.clear();
    }

    private static Element topLevelOf(Element element) {
        Element outer = element.getEnclosingElement();
        return outer == null || outer.getKind() == ElementKind.PACKAGE ? element : topLevelOf(outer);
    }
}
