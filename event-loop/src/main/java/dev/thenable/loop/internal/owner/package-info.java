/** Who answers for running work: whether it is cleanup, and whether it has ended. */
@NullMarked
package dev.thenable.loop.internal.owner;

import org.jspecify.annotations.NullMarked;
