/** The way into a loop from other threads. */
@NullMarked
package dev.thenable.loop.internal.queue;

import org.jspecify.annotations.NullMarked;
