/** Promises to and from Guava's {@code ListenableFuture}. */
@NullMarked
package dev.thenable.guava;

import org.jspecify.annotations.NullMarked;
