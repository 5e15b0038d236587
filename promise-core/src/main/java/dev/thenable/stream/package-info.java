/** Streams with backpressure, queues and semaphores, written on the public promise API. */
@NullMarked
package dev.thenable.stream;

import org.jspecify.annotations.NullMarked;
