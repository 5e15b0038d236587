/** The annotation processor behind {@code @Threadless}. It is used at build time only, and has no API. */
@NullMarked
package dev.thenable.compiler;

import org.jspecify.annotations.NullMarked;
