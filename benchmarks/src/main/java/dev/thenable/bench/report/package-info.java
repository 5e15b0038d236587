/** Runs the suite, and writes the tables of docs/performance.md. */
@NullMarked
package dev.thenable.bench.report;

import org.jspecify.annotations.NullMarked;
