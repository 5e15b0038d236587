/** TCP and Unix sockets as promises, on the loop's selector. */
@NullMarked
package dev.thenable.net;

import org.jspecify.annotations.NullMarked;
