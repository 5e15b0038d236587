/** Runnable programs that show Thenable at work. Start reading at {@code Tour}. */
@NullMarked
package dev.thenable.samples;

import org.jspecify.annotations.NullMarked;
