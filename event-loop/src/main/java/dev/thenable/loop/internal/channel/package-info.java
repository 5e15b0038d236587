/** A loop's waits for channels to be ready. */
@NullMarked
package dev.thenable.loop.internal.channel;

import org.jspecify.annotations.NullMarked;
