/**
 * Thenable on Vert.x 4.5 and 5: {@link VertxLoops} gives the loop of a context, and {@link VertxFutures} converts futures.
 */
@NullMarked
package dev.thenable.vertx;

import org.jspecify.annotations.NullMarked;
