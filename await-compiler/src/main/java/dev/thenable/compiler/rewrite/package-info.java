/** Turns the bodies of one class file into state machines. It loads no class and knows nothing of javac. No API. */
@NullMarked
package dev.thenable.compiler.rewrite;

import org.jspecify.annotations.NullMarked;
