/** Other libraries' futures. */
@NullMarked
package dev.thenable.promise.internal.bridge;

import org.jspecify.annotations.NullMarked;
