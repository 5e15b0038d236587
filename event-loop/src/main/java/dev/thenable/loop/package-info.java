/** The event loop: one piece of user code at a time, in JavaScript's order. */
@NullMarked
package dev.thenable.loop;

import org.jspecify.annotations.NullMarked;
