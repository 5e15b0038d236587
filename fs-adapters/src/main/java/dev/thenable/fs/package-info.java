/**
 * Files for code that must not block.
 *
 * <p>Start at {@link dev.thenable.fs.AsyncFiles}. It reads, writes, copies and deletes whole files, and gives lines,
 * chunks, directory trees and their changes as streams. {@link dev.thenable.fs.AsyncFile} is an open file, read and
 * written by position.
 *
 * <pre>{@code
 * Async.run(() -> {
 *     String draft = await(AsyncFiles.readString(Path.of("draft.txt")));
 *     await(AsyncFiles.writeAtomically(Path.of("published.txt"), draft.strip()));
 * });
 * }</pre>
 *
 * <p>The work runs on a small pool of daemon threads, and handlers run on the caller's event loop as for any promise.
 * Paths, options and exception types are those of {@link java.nio.file}, on any file system.
 */
@NullMarked
package dev.thenable.fs;

import org.jspecify.annotations.NullMarked;
