/** A loop's timers. */
@NullMarked
package dev.thenable.loop.internal.timer;

import org.jspecify.annotations.NullMarked;
