/**
 * The loop, put together from the parts in the packages beside this one. None of them is API.
 *
 * <p>"On the loop" means on the thread that has the loop's baton: the loop's own, or that of one of its bodies.
 */
@NullMarked
package dev.thenable.loop.internal.core;

import org.jspecify.annotations.NullMarked;
