/** The registry of all that a loop waits for. */
@NullMarked
package dev.thenable.loop.internal.wait;

import org.jspecify.annotations.NullMarked;
