/**
 * Bulk operations on arrays and lists, on every core, with a promise for the result. Start at
 * {@link dev.thenable.parallel.ParallelArray}. For an array of primitives, or work of another shape, see
 * {@link dev.thenable.compute}.
 */
@NullMarked
package dev.thenable.parallel;

import org.jspecify.annotations.NullMarked;
