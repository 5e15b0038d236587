package dev.thenable.test;

import dev.thenable.loop.internal.core.Loop;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.platform.commons.support.AnnotationSupport;

/** The reports of the shared loop, for the test that has that loop to itself (K1). Any thread. */
final class SharedLoop {
    private static final Set<Consumer<Throwable>> LISTENERS = new CopyOnWriteArraySet<>();

    static {
        Loop.shared().reportTap().setListener(error -> LISTENERS.forEach(listener -> listener.accept(error)));
    }

    private SharedLoop() {}

    /** Whether no other test can be running meanwhile, with this extension or without. */
    static boolean isAttributableTo(ExtensionContext test) {
        boolean parallel = test.getConfigurationParameter("junit.jupiter.execution.parallel.enabled")
                .map(value -> Boolean.parseBoolean(value.trim()))
                .orElse(false);
        return !parallel || isIsolated(test);
    }

    private static boolean isIsolated(ExtensionContext context) {
        return AnnotationSupport.isAnnotated(context.getElement(), Isolated.class)
                || context.getParent().filter(SharedLoop::isIsolated).isPresent();
    }

    static void addListener(Consumer<Throwable> listener) {
        LISTENERS.add(listener);
    }

    static void removeListener(Consumer<Throwable> listener) {
        LISTENERS.remove(listener);
    }

    /** Has it run what is queued, and then report its unhandled rejections. False if it is stuck. */
    static boolean flush(Duration patience) {
        Loop shared = Loop.shared();
        var flushed = new CompletableFuture<Boolean>();
        shared.offer(() -> {
            shared.laterChecks().runEarly();
            flushed.complete(true);
        });
        return flushed.completeOnTimeout(false, patience.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }
}
