/** Bulk operations on arrays and lists, on every core. */
@NullMarked
package dev.thenable.parallel;

import org.jspecify.annotations.NullMarked;
