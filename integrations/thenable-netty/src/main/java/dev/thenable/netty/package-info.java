/** Thenable on Netty: {@link NettyLoops} gives the loop of a channel, and {@link NettyFutures} converts futures. */
@NullMarked
package dev.thenable.netty;

import org.jspecify.annotations.NullMarked;
