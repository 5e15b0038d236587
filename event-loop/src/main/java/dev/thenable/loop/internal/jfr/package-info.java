/** Events for the JDK Flight Recorder, which a runtime may lack. */
@NullMarked
package dev.thenable.loop.internal.jfr;

import org.jspecify.annotations.NullMarked;
