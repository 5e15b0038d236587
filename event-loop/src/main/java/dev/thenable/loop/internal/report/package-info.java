/** Errors that no promise can carry, and the checks that find them. */
@NullMarked
package dev.thenable.loop.internal.report;

import org.jspecify.annotations.NullMarked;
