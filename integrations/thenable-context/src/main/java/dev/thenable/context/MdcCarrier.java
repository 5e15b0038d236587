package dev.thenable.context;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Carries SLF4J's MDC. Loaded only if SLF4J is present. */
final class MdcCarrier {
    private MdcCarrier() {}

    static Runnable carry(Runnable task) {
        Map<String, String> captured = MDC.getCopyOfContextMap();
        return () -> {
            Map<String, String> before = MDC.getCopyOfContextMap();
            set(captured);
            try {
                task.run();
            } finally {
                set(before);
            }
        };
    }

    private static void set(@Nullable Map<String, String> values) {
        MDC.setContextMap(values == null ? Map.of() : values);
    }
}
