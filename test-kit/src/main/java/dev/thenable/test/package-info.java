/** Tests of async code as straight code. Start at {@link dev.thenable.test.ThenableExtension}. */
@NullMarked
package dev.thenable.test;

import org.jspecify.annotations.NullMarked;
