/**
 * TCP and Unix sockets as promises. They wait on the event loop's selector, so a connection needs no thread. There is
 * no TLS.
 *
 * <p>For a client, start at {@link dev.thenable.net.AsyncSocket}, and for a server at
 * {@link dev.thenable.net.AsyncServerSocket}. This one echoes each line:
 *
 * <pre>{@code
 * try (var server = await(AsyncServerSocket.bind(new InetSocketAddress("127.0.0.1", 7000)))) {
 *     await(server.serve(socket -> socket.reader().lines()
 *             .forEachThen(line -> socket.write(UTF_8.encode(line + "\n")))));
 * }
 * }</pre>
 */
@NullMarked
package dev.thenable.net;

import org.jspecify.annotations.NullMarked;
