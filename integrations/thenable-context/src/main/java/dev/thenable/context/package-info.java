/** Carries the MDC, the current trace and other thread-locals along with async work. */
@NullMarked
package dev.thenable.context;

import org.jspecify.annotations.NullMarked;
