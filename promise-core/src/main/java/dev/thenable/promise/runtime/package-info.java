/**
 * For the code that {@code await-compiler} generates, and for no other. Start at {@link
 * dev.thenable.promise.Threadless} instead.
 *
 * <p>Compiled classes call these types, so what is here keeps its meaning in every later release.
 */
@NullMarked
package dev.thenable.promise.runtime;

import org.jspecify.annotations.NullMarked;
