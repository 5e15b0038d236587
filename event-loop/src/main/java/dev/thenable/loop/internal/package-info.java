/**
 * The loop's machinery, shared with {@code dev.thenable.promise} alone. It is no API and changes without notice.
 *
 * <p>"On the loop" means on the thread that has the loop's turn: the loop's own, or that of one of its bodies.
 */
@NullMarked
package dev.thenable.loop.internal;

import org.jspecify.annotations.NullMarked;
