package dev.thenable.net;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** One attempt to connect to one address. Unless its socket is received, it closes its channel. */
final class Connect implements Taking<AsyncSocket> {
    private final SocketChannel channel;
    private final SocketAddress address;
    private @Nullable AsyncSocket socket;

    private Connect(SocketChannel channel, SocketAddress address) {
        this.channel = channel;
        this.address = address;
    }

    static Promise<AsyncSocket> to(SocketAddress address) {
        SocketChannel channel;
        try {
            channel = address instanceof UnixDomainSocketAddress
                    ? SocketChannel.open(StandardProtocolFamily.UNIX)
                    : SocketChannel.open();
        } catch (IOException | RuntimeException error) {
            return Promise.reject(error);
        }
        return new Operations(channel, SelectionKey.OP_CONNECT).add(new Connect(channel, address));
    }

    @Override
    public boolean attempt() throws IOException {
        try {
            channel.configureBlocking(false);
            if (!(channel.isConnectionPending() ? channel.finishConnect() : channel.connect(address))) {
                return false;
            }
            socket = AsyncSocket.over(channel);
            return true;
        } catch (IOException | RuntimeException error) {
            abandon();
            throw error;
        }
    }

    @Override
    public AsyncSocket value() {
        return requireNonNull(socket);
    }

    @Override
    public void abandon() {
        try {
            channel.close();
        } catch (IOException ignored) {
            // Nothing was sent, so nothing is lost.
        }
    }

    @Override
    public void giveBack() {
        abandon();
    }
}
