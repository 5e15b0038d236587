/**
 * Promises and async/await, as in JavaScript. Start at {@link dev.thenable.promise.Promise} to chain and combine work,
 * or at {@link dev.thenable.promise.Async} to write the same as straight-line code.
 *
 * <pre>{@code
 * Promise<List<String>> chained = loadUser(7).then(user -> loadOrders(user));
 *
 * Promise<List<String>> awaited = async(() -> {
 *     User user = await(loadUser(7));
 *     return await(loadOrders(user));
 * });
 * }</pre>
 *
 * <ul>
 *   <li>{@link dev.thenable.promise.Resolver} turns a callback API into a promise.
 *   <li>{@link dev.thenable.promise.TaskScope} runs children that fail and end together.
 *   <li>{@link dev.thenable.promise.Retry} says when to try again.
 *   <li>{@link dev.thenable.promise.Threadless} compiles bodies so that they need no thread.
 * </ul>
 *
 * <p>Handlers and bodies run one at a time on an {@link dev.thenable.loop.EventLoop}; a shared one serves code that
 * makes none. The examples import the methods of {@code Async} and {@code Duration} statically. Names such as
 * {@code loadUser} and {@code fetch} stand for your own methods that return promises.
 */
@NullMarked
package dev.thenable.promise;

import org.jspecify.annotations.NullMarked;
