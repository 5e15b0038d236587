/** The bridges to {@code java.util.concurrent.Flow}. */
@NullMarked
package dev.thenable.stream.internal.flow;

import org.jspecify.annotations.NullMarked;
