/**
 * JMH benchmarks of Thenable beside its peers. A class is one kind of work, and each of its methods is one side, named
 * for the library that does the work. A library with no operator for the work has no side. Scores are nanoseconds per
 * operation, and every result is checked.
 *
 * <p>Classes are public only because JMH's generated code needs them to be. None is API.
 */
@NullMarked
package dev.thenable.bench;

import org.jspecify.annotations.NullMarked;
