/** Promises, their combinators, and async/await. */
@NullMarked
package dev.thenable.promise;

import org.jspecify.annotations.NullMarked;
