/** Small tools that know no loop: argument checks, clocks, threads, and room in the heap and on the stack. */
@NullMarked
package dev.thenable.loop.internal.support;

import org.jspecify.annotations.NullMarked;
