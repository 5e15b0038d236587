/** Child processes as promises, which stop when they are closed or cancelled. */
@NullMarked
package dev.thenable.process;

import org.jspecify.annotations.NullMarked;
