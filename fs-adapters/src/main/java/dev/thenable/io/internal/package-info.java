/** What files, sockets and processes share. No API. */
@NullMarked
package dev.thenable.io.internal;

import org.jspecify.annotations.NullMarked;
