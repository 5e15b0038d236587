package dev.thenable.compiler;

import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import dev.thenable.compiler.rewrite.ClassRewriter;
import dev.thenable.compiler.rewrite.RewriteException;
import dev.thenable.compiler.rewrite.SourceFacts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.ProcessingEnvironment;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.TypeElement;
import javax.tools.Diagnostic;
import javax.tools.StandardLocation;

/** Rewrites each class of a {@code @Threadless} type once javac has written it. */
@SupportedAnnotationTypes("dev.thenable.promise.Threadless")
public final class AwaitProcessor extends AbstractProcessor {
    /** For javac. */
    public AwaitProcessor() {}

    @Override
    public SourceVersion getSupportedSourceVersion() {
        return SourceVersion.latestSupported();
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
        return true;
    }

    @Override
    public synchronized void init(ProcessingEnvironment environment) {
        super.init(environment);
        JavacTask.instance(environment).addTaskListener(new TaskListener() {
            @Override
            public void finished(TaskEvent event) {
                if (event.getKind() == TaskEvent.Kind.GENERATE) {
                    rewrite(event.getTypeElement());
                }
            }
        });
    }

    private void rewrite(TypeElement type) {
        Element top = type;
        while (top.getEnclosingElement() != null && top.getEnclosingElement().getKind() != ElementKind.PACKAGE) {
            top = top.getEnclosingElement();
        }
        if (top.getAnnotationMirrors().stream()
                .noneMatch(each -> each.getAnnotationType().toString().equals("dev.thenable.promise.Threadless"))) {
            return;
        }
        String name =
                processingEnv.getElementUtils().getBinaryName(type).toString().replace('.', '/');
        SourceFacts facts = new SourceFacts() {
            @Override
            public boolean mayCastTo(String internalName) {
                return internalName.startsWith("java/lang/String") || internalName.startsWith("dev/thenable/promise/P");
            }

            @Override
            public Set<Integer> linesOfMethodReferenceBodies() {
                return Set.of();
            }
        };
        try {
            Path file = Path.of(processingEnv
                    .getFiler()
                    .getResource(StandardLocation.CLASS_OUTPUT, "", name + ".class")
                    .toUri());
            for (var each :
                    ClassRewriter.rewrite(Files.readAllBytes(file), facts).entrySet()) {
                Files.write(
                        file.resolveSibling(Path.of(each.getKey() + ".class").getFileName()), each.getValue());
            }
        } catch (IOException | RewriteException e) {
            processingEnv.getMessager().printMessage(Diagnostic.Kind.ERROR, e.toString());
        }
    }
}
