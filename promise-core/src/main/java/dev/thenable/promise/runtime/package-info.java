/**
 * For the code that {@code await-compiler} generates, and for no other. Start at
 * {@link dev.thenable.promise.Threadless} instead.
 *
 * <p>A body's lambda becomes a {@link dev.thenable.promise.runtime.Machine}, which keeps its variables in a
 * {@link dev.thenable.promise.runtime.Frame} while it waits. Compiled classes call these types, so what is here keeps
 * its meaning in every later release. Only the body's loop calls a machine, and only the machine calls its frame.
 */
@NullMarked
package dev.thenable.promise.runtime;

import org.jspecify.annotations.NullMarked;
