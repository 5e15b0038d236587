/** The stages that items come from. */
@NullMarked
package dev.thenable.stream.internal.source;

import org.jspecify.annotations.NullMarked;
