/** A promise's state, its consumers, and the walk that cancels it. No API, like the packages beside it. */
@NullMarked
package dev.thenable.promise.internal.kernel;

import org.jspecify.annotations.NullMarked;
