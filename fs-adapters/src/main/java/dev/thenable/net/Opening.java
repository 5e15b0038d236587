package dev.thenable.net;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.List;
import java.util.stream.Stream;

/** What connecting and binding share: looking the name up off the loop, and never dropping the new socket (C5). */
final class Opening {
    /** Opens a socket, and settles the resolver with it or closes it. */
    interface Opener<T> {
        void open(List<SocketAddress> resolved, Resolver<T> result) throws IOException;
    }

    private Opening() {}

    /** Gives at least one address. */
    static Promise<List<SocketAddress>> lookUp(SocketAddress address) {
        requireNonNull(address, "address is null; pass an InetSocketAddress or a UnixDomainSocketAddress");
        if (address instanceof InetSocketAddress inet && inet.isUnresolved()) {
            return Promise.<List<SocketAddress>>blocking(() -> Stream.of(InetAddress.getAllByName(inet.getHostString()))
                    .<SocketAddress>map(each -> new InetSocketAddress(each, inet.getPort()))
                    .toList());
        }
        return Promise.resolve(List.of(address));
    }

    /** No chain leads to the result, because a cancelled step would drop the socket on its way. */
    static <T> Promise<T> after(Promise<List<SocketAddress>> lookup, Opener<T> opener) {
        Resolver<T> result = Promise.resolver();
        Promise<?> opening = lookup.thenAccept(addresses -> {
            try {
                opener.open(addresses, result);
            } catch (IOException error) {
                throw naming(addresses.get(0), error);
            }
        });
        opening.onSettled((nothing, error) -> {
            if (error != null) {
                result.reject(error);
            }
        });
        result.onCancel(opening::cancel);
        return result.promise();
    }

    /** The JDK's "Connection refused" and "Address already in use" don't say which. */
    static Throwable naming(SocketAddress address, Throwable error) {
        String message = error.getMessage() + ": " + address;
        if (error instanceof ConnectException) {
            return new ConnectException(message).initCause(error);
        }
        if (error instanceof BindException) {
            return new BindException(message).initCause(error);
        }
        return error.getClass() == SocketException.class ? new SocketException(message).initCause(error) : error;
    }
}
