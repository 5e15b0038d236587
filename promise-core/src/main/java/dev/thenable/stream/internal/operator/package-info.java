/** The stages that read others. */
@NullMarked
package dev.thenable.stream.internal.operator;

import org.jspecify.annotations.NullMarked;
