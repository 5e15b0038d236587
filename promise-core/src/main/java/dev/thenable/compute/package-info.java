/**
 * Describes divide-and-conquer work, for {@code Promise.compute} to run on all cores. For a range of ints, such as the
 * indices of an array, start at {@link dev.thenable.compute.RangeSolver}, or at
 * {@link dev.thenable.compute.RangeAction} to work in place. For any other shape, implement
 * {@link dev.thenable.compute.Problem}.
 *
 * <pre>{@code
 * Promise<Long> evens = Promise.compute(
 *         0, 1_000_000, (from, to) -> IntStream.range(from, to).filter(i -> i % 2 == 0).count(), Long::sum);
 * }</pre>
 *
 * <p>To filter, map and reduce a list of objects, {@link dev.thenable.parallel.ParallelArray} is shorter.
 */
@NullMarked
package dev.thenable.compute;

import org.jspecify.annotations.NullMarked;
