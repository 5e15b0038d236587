/** The protocol between stages, and the reads that drive it. Start at {@code Stage}. */
@NullMarked
package dev.thenable.stream.internal.pipeline;

import org.jspecify.annotations.NullMarked;
