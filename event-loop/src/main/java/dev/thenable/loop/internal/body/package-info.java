/** A loop's live async bodies, and the threads of those that have one. */
@NullMarked
package dev.thenable.loop.internal.body;

import org.jspecify.annotations.NullMarked;
