package dev.thenable.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * The load of {@link LineProtocol}: each connection sends a line, checks the reply, and sends the next. It is plain NIO
 * with its messages made beforehand, to cost as little as it can and the same for each side. On the caller's thread.
 */
final class LineClients implements AutoCloseable {
    static final int CONNECTIONS = 100;
    static final int REQUESTS = 100;

    private final Selector selector = Selector.open();
    private final List<Client> clients = new ArrayList<>();
    private final ByteBuffer[] requests = new ByteBuffer[REQUESTS];
    private final ByteBuffer[] replies = new ByteBuffer[REQUESTS];
    private int busy;

    LineClients(SocketAddress server) throws IOException {
        for (int i = 0; i < REQUESTS; i++) {
            byte[] request = ("GET user:" + (1000 + i) + ":name\n").getBytes(UTF_8);
            requests[i] = ByteBuffer.allocateDirect(request.length).put(request);
            replies[i] = UTF_8.encode("VALUE user:" + (1000 + i) + ":name\n");
        }
        for (int i = 0; i < CONNECTIONS; i++) {
            SocketChannel channel = SocketChannel.open(server).setOption(StandardSocketOptions.TCP_NODELAY, true);
            Client client = new Client(channel);
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, client);
            clients.add(client);
        }
    }

    void load() throws IOException {
        busy = CONNECTIONS;
        for (Client client : clients) {
            client.answered = 0;
            client.ask();
        }
        while (busy > 0) {
            if (selector.select(key -> ((Client) key.attachment()).receive(), Row.PATIENCE_SECONDS * 1000L) == 0) {
                throw new AssertionError("A reply is missing");
            }
        }
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (Client client : clients) {
            client.channel.close();
        }
    }

    private final class Client {
        final SocketChannel channel;
        final ByteBuffer received = ByteBuffer.allocateDirect(256);
        int answered;

        Client(SocketChannel channel) {
            this.channel = channel;
        }

        void ask() throws IOException {
            ByteBuffer request = requests[answered].rewind();
            Row.check(request.remaining(), channel.write(request));
        }

        void receive() {
            try {
                if (channel.read(received) < 0) {
                    throw new EOFException("The server hung up");
                }
                if (received.position() < replies[answered].remaining()) {
                    return;
                }
                Row.check(-1, received.flip().mismatch(replies[answered]));
                received.clear();
                if (++answered < REQUESTS) {
                    ask();
                } else {
                    busy--;
                }
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
    }
}
