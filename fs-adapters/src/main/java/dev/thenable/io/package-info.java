/**
 * Reading by line or by count, from sockets, processes and any other source of bytes. Start at
 * {@link dev.thenable.io.AsyncReader}.
 */
@NullMarked
package dev.thenable.io;

import org.jspecify.annotations.NullMarked;
