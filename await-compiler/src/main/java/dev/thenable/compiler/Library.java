package dev.thenable.compiler;

import java.util.Arrays;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/** The names by which the checks know the library. */
final class Library {
    static final String THREADLESS = "dev.thenable.promise.Threadless";
    static final String ASYNC = "dev.thenable.promise.Async";
    static final String ASYNC_LOCAL = "dev.thenable.loop.AsyncLocal";
    static final String PROMISE = "dev.thenable.promise.Promise";
    static final String TASK_SCOPE = "dev.thenable.promise.TaskScope";
    static final String WORK = "dev.thenable.promise.Work";
    static final String STREAM = "dev.thenable.stream.AsyncStream";
    static final String EMITTER = "dev.thenable.stream.Emitter";

    private Library() {}

    static boolean isThreadless(@Nullable Element type) {
        return type != null
                && type.getAnnotationMirrors().stream()
                        .anyMatch(annotation ->
                                nameOf(annotation.getAnnotationType()).equals(THREADLESS));
    }

    static boolean waits(@Nullable Element method) {
        return is(method, ASYNC, "await") || is(method, PROMISE, "join") || is(method, EMITTER, "emit");
    }

    /** Whether its last argument is a body. The rewriter has the same list. */
    static boolean takesBody(@Nullable Element method) {
        return is(method, ASYNC, "async", "run", "runMain", "scope", "runScope")
                || is(method, TASK_SCOPE, "fork")
                || is(method, STREAM, "generate");
    }

    static boolean is(@Nullable Element method, String owner, String... names) {
        return method != null
                && ownerOf(method).equals(owner)
                && Arrays.stream(names).anyMatch(method.getSimpleName()::contentEquals);
    }

    static String ownerOf(@Nullable Element method) {
        return method instanceof ExecutableElement && method.getEnclosingElement() instanceof TypeElement owner
                ? owner.getQualifiedName().toString()
                : "";
    }

    /** Empty for anything but a class or an interface. */
    static String nameOf(@Nullable TypeMirror type) {
        return type instanceof DeclaredType declared && declared.asElement() instanceof TypeElement element
                ? element.getQualifiedName().toString()
                : "";
    }

    /** Whether it is a type such as {@code Runnable} or {@code List}, which unrelated code everywhere implements. */
    static boolean isGeneralPurpose(@Nullable Element type) {
        String name =
                type instanceof TypeElement named ? named.getQualifiedName().toString() : "";
        return name.startsWith("java.") || name.startsWith("io.vavr.") || name.equals(WORK);
    }

    static boolean isPromise(@Nullable TypeMirror type) {
        return nameOf(type).equals(PROMISE);
    }
}
