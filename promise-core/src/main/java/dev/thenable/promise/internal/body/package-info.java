/** Async bodies, scopes, and waiting for a promise. */
@NullMarked
package dev.thenable.promise.internal.body;

import org.jspecify.annotations.NullMarked;
