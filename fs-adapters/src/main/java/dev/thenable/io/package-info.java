/**
 * Reading by line or by count, from sockets, processes and any other source of bytes.
 *
 * <p>Start at {@link dev.thenable.io.AsyncReader}. A socket and a process give you one, and it wraps any
 * {@code InputStream}:
 *
 * <pre>{@code
 * await(AsyncReader.of(System.in).lines().forEach(line -> System.out.println("You said " + line)));
 * }</pre>
 */
@NullMarked
package dev.thenable.io;

import org.jspecify.annotations.NullMarked;
