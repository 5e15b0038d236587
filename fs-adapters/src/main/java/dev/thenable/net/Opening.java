package dev.thenable.net;

import static java.util.Objects.requireNonNull;

import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.promise.Promise;
import io.vavr.control.Try;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;

/** What connecting and binding share: looking the name up off the loop, and naming the address in an error. */
final class Opening {
    private Opening() {}

    /**
     * Gives at least one address. Nothing can stop a look-up, and it changes nothing, so it has a thread apart. A cancel
     * or a closing loop ends only the wait for that thread, and a failure that comes later is not reported.
     */
    static Promise<List<SocketAddress>> lookUp(SocketAddress address) {
        requireNonNull(address, "address is null; pass an InetSocketAddress or a UnixDomainSocketAddress");
        if (address instanceof InetSocketAddress inet && inet.isUnresolved()) {
            return Promise.<Try<List<SocketAddress>>>blockingInterruptibly(() -> WaitingThreads.POOL
                            .submit(() -> Try.of(() -> addressesOf(inet)))
                            .get())
                    .map(Try::get);
        }
        return Promise.resolve(List.of(address));
    }

    private static List<SocketAddress> addressesOf(InetSocketAddress unresolved) throws UnknownHostException {
        return Stream.of(InetAddress.getAllByName(unresolved.getHostString()))
                .<SocketAddress>map(each -> new InetSocketAddress(each, unresolved.getPort()))
                .toList();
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
