package dev.thenable.compiler;

import com.sun.source.util.JavacTask;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import javax.annotation.processing.ProcessingEnvironment;
import org.jspecify.annotations.Nullable;

/** Finds javac's own environment, which Gradle and IntelliJ hand to a processor inside a wrapper. */
final class JavacEnvironment {
    private static final int MAX_WRAPPERS = 4;

    private JavacEnvironment() {}

    /** Returns null under another compiler. */
    static @Nullable ProcessingEnvironment within(ProcessingEnvironment environment) {
        try {
            return search(environment, MAX_WRAPPERS);
        } catch (NoClassDefFoundError noJavac) {
            return null;
        }
    }

    private static @Nullable ProcessingEnvironment search(ProcessingEnvironment environment, int depth) {
        if (isJavacs(environment)) {
            return environment;
        }
        if (depth == 0) {
            return null;
        }
        Object wrapper =
                Proxy.isProxyClass(environment.getClass()) ? Proxy.getInvocationHandler(environment) : environment;
        for (Class<?> type = wrapper.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (read(field, wrapper) instanceof ProcessingEnvironment inner) {
                    ProcessingEnvironment found = search(inner, depth - 1);
                    if (found != null) {
                        return found;
                    }
                }
            }
        }
        return null;
    }

    private static boolean isJavacs(ProcessingEnvironment environment) {
        try {
            JavacTask.instance(environment);
            return true;
        } catch (IllegalArgumentException another) {
            return false;
        }
    }

    private static @Nullable Object read(Field field, Object wrapper) {
        try {
            return field.trySetAccessible() ? field.get(wrapper) : null;
        } catch (IllegalAccessException closed) {
            return null;
        }
    }
}
