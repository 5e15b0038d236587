/**
 * The event loop, which runs one piece of user code at a time, in JavaScript's order.
 *
 * <p>Start at {@link dev.thenable.loop.EventLoop}. A program that only uses promises need not make one:
 * {@code Async.run} does, and code outside any loop uses the shared one. Make your own to choose where handlers run, to
 * set timers or an error handler, or to close a component's work all at once.
 *
 * <pre>{@code
 * EventLoop loop = EventLoop.create();
 * loop.setTimeout(ofMillis(100), () -> System.out.println("later"));
 * loop.execute(() -> System.out.println("now"));
 * loop.closeGracefully(ofSeconds(1));
 * }</pre>
 *
 * <p>{@link dev.thenable.loop.EventLoopGroup} spreads work over several cores. {@link dev.thenable.loop.AsyncLocal}
 * carries a value, such as a request's id, through asynchronous code. {@link dev.thenable.loop.LoopStats} and
 * {@link dev.thenable.loop.LoopStalledException} tell how a loop is doing.
 */
@NullMarked
package dev.thenable.loop;

import org.jspecify.annotations.NullMarked;
