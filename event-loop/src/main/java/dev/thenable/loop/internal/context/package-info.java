/** What code takes along from the place where it is handed over. */
@NullMarked
package dev.thenable.loop.internal.context;

import org.jspecify.annotations.NullMarked;
