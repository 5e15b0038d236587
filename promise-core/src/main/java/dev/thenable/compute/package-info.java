/** How to describe divide-and-conquer work. Knows no promise. */
@NullMarked
package dev.thenable.compute;

import org.jspecify.annotations.NullMarked;
