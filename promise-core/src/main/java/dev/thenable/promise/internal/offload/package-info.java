/** Work on other threads: {@code blocking} and {@code compute}. */
@NullMarked
package dev.thenable.promise.internal.offload;

import org.jspecify.annotations.NullMarked;
