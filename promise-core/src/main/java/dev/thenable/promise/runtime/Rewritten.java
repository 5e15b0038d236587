package dev.thenable.promise.runtime;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a class that {@code await-compiler} has been over. The compiler adds it; do not write it by hand. A
 * {@link dev.thenable.promise.Threadless} type without it causes a warning.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Rewritten {
    /** {@return the version of the generated code's format} */
    int value();
}
