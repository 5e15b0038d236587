package dev.thenable.compiler;

import java.util.Set;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.ProcessingEnvironment;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.TypeElement;
import javax.tools.Diagnostic;

/**
 * Compiles the bodies of {@code @Threadless} types to state machines. javac finds it on the processor path. It
 * generates no source: it checks each type once javac has analysed it, and rewrites each class once javac has written it.
 */
@SupportedAnnotationTypes(Library.THREADLESS)
public final class AwaitProcessor extends AbstractProcessor {
    private boolean mustWarnOfCompiler;

    /** For javac. */
    public AwaitProcessor() {}

    @Override
    public SourceVersion getSupportedSourceVersion() {
        return SourceVersion.latestSupported();
    }

    @Override
    public synchronized void init(ProcessingEnvironment environment) {
        super.init(environment);
        ProcessingEnvironment javac = JavacEnvironment.within(environment);
        if (javac == null) {
            mustWarnOfCompiler = true;
        } else {
            Compilation.follow(javac);
        }
    }

    @Override
    @SuppressWarnings("DoNotClaimAnnotations") // Or -Xlint:processing would warn every user of @Threadless.
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
        if (mustWarnOfCompiler && !annotations.isEmpty()) {
            mustWarnOfCompiler = false;
            processingEnv
                    .getMessager()
                    .printMessage(
                            Diagnostic.Kind.WARNING,
                            "await-compiler works only in javac, so the bodies of @Threadless types will run on threads."
                                    + " Build with javac, or have the IDE delegate its build to Maven or Gradle.");
        }
        return true;
    }
}
