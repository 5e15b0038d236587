/** Files as promises. Start at {@link dev.thenable.fs.AsyncFiles}. */
@NullMarked
package dev.thenable.fs;

import org.jspecify.annotations.NullMarked;
