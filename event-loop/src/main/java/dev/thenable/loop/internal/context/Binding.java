package dev.thenable.loop.internal.context;

import org.jspecify.annotations.Nullable;

/** The values of async locals, as a list that is never changed. Null is the empty one. */
record Binding(Object key, @Nullable Object value, @Nullable Binding outer) {
    static @Nullable Object find(@Nullable Binding bindings, Object key) {
        for (Binding binding = bindings; binding != null; binding = binding.outer) {
            if (binding.key == key) {
                return binding.value;
            }
        }
        return null;
    }

    static Binding with(@Nullable Binding bindings, Object key, @Nullable Object value) {
        return new Binding(key, value, without(bindings, key));
    }

    /** So that code which sets a value and hands itself over, round after round, keeps no earlier ones. */
    private static @Nullable Binding without(@Nullable Binding bindings, Object key) {
        if (bindings == null || bindings.key == key) {
            return bindings == null ? null : bindings.outer;
        }
        return new Binding(bindings.key, bindings.value, without(bindings.outer, key));
    }
}
