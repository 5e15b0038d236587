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

/** What connecting and binding share: looking the name up off the loop, and never dropping the new socket (C5). */
final class Opening {
    /** Opens a socket, and settles the resolver with it or closes it. */
    interface Opener<T> {
        void open(SocketAddress resolved, Resolver<T> result) throws IOException;
    }

    private Opening() {}

    static Promise<SocketAddress> lookUp(SocketAddress address) {
        requireNonNull(address, "address is null; pass an InetSocketAddress or a UnixDomainSocketAddress");
        if (address instanceof InetSocketAddress inet && inet.isUnresolved()) {
            return Promise.<SocketAddress>blocking(
                    () -> new InetSocketAddress(InetAddress.getByName(inet.getHostString()), inet.getPort()));
        }
        return Promise.resolve(address);
    }

    /** No chain leads to the result, because a cancelled step would drop the socket on its way. */
    static <T> Promise<T> after(Promise<SocketAddress> lookup, Opener<T> opener) {
        Resolver<T> result = Promise.resolver();
        Promise<?> opening = lookup.thenAccept(address -> {
            try {
                opener.open(address, result);
            } catch (IOException error) {
                throw naming(address, error);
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
