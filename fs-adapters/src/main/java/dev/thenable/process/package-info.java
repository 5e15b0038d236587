/**
 * Child processes as promises, which stop when they are closed or cancelled.
 *
 * <p>Start at {@link dev.thenable.process.AsyncProcess#run AsyncProcess.run}, which gives a command's exit code and
 * output. {@link dev.thenable.process.AsyncProcess#start AsyncProcess.start} lets you talk to one as it runs.
 *
 * <pre>{@code
 * String changes = await(AsyncProcess.run(new ProcessBuilder("git", "status")).timeout(ofSeconds(5))).stdout();
 * }</pre>
 */
@NullMarked
package dev.thenable.process;

import org.jspecify.annotations.NullMarked;
