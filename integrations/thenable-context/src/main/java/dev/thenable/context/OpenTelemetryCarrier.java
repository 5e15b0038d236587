package dev.thenable.context;

import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;

/** Carries OpenTelemetry's context. Loaded only if OpenTelemetry is present. */
final class OpenTelemetryCarrier {
    private OpenTelemetryCarrier() {}

    @SuppressWarnings({"MustBeClosedChecker", "ReferenceEquality"}) // scopes compare contexts by identity too
    static Runnable carry(Runnable task) {
        Context captured = Context.current();
        return () -> {
            Scope scope = captured.makeCurrent();
            try {
                task.run();
            } finally {
                // A scope ignores close() unless its context is the current one. It is not if a body has suspended
                // inside a scope of its own, or has closed one that it opened before it suspended.
                if (Context.current() != captured) {
                    Scope unused = captured.makeCurrent();
                }
                scope.close();
            }
        };
    }
}
