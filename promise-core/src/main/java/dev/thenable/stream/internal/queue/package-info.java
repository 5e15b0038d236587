/** The items of a queue, and those who wait for them. */
@NullMarked
package dev.thenable.stream.internal.queue;

import org.jspecify.annotations.NullMarked;
