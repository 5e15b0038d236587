/** One file for each way to derive a promise. */
@NullMarked
package dev.thenable.promise.internal.operator;

import org.jspecify.annotations.NullMarked;
