/**
 * Streams with backpressure, queues and semaphores, none of which blocks a thread.
 *
 * <p>Start at {@link dev.thenable.stream.AsyncStream}: items that arrive over time, pulled by one consumer.
 *
 * <pre>{@code
 * List<String> pages = await(AsyncStream.from(urls).mapConcurrent(8, url -> download(url)).toList());
 * }</pre>
 *
 * <p>{@link dev.thenable.stream.AsyncQueue} joins producers that push to consumers that pull, across threads and loops.
 * {@link dev.thenable.stream.AsyncSemaphore} limits work that starts in many places.
 */
@NullMarked
package dev.thenable.stream;

import org.jspecify.annotations.NullMarked;
